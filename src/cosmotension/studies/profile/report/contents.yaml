title: Profile

figures:
  profile: >-
    The profile, which is χ² minimised over all other parameters, and the marginal posterior on the
    same scale, as −2 ln(P/P_max). They differ by the volume that the other parameters have at each
    value. Dotted lines mark 68% and 95%. With two parameters, the first panel has the 68% and 95%
    regions of both.

tables:
  intervals: >-
    Each parameter's 68% and 95% intervals, from the profile and from the posterior. A disjoint
    interval has a row for each piece.
  profile: Δχ² at each value. The CSV also has the best fit of every other parameter there.

columns:
  intervals:
    method: >-
      The profile's intervals end at Δχ² = 1 and 3.84. Feldman-Cousins intervals allow for a physical
      boundary. The posterior's are credible intervals.
    lower_68: The 68% interval.
    lower_95: The 95% interval.
  profile:
    delta_chi2: >-
      The least χ² there, normal priors included, less that of the best fit. It is blank where the
      emulator is not known to hold.

collapsed: [profile]

citations:
  Software: [getdist]
