title: Tension

figures:
  posteriors: >-
    Each side's posterior on the parameters that they share, and the joint posterior where both
    sides have data. Curves are scaled to one height. Any contours hold 68% and 95%.
  significance: >-
    Q, the χ² that it costs to fit both sides with one set of parameters, against its distribution
    over simulated consistent pairs and against the χ² law.
  shares: >-
    Where Q sits: its split by group, and its running sum along redshift or multipole. Shares are
    signed and add up to Q, though groups of cosmic shear overlap. They do not assign blame. A sum starts from the share of any points that
    have no place on its axis.
  offsets: >-
    Each group's offset, its excess over the fit to all other data: positive means that the group
    lies above. The shaded range allows for the number of offsets tried.
  hypothetical_data: >-
    Each side's data beside the hypothetical data that the other side's fit predicts for it. Grey
    bars hold 68% of those predictions. Many points are binned, with errors that ignore
    correlations. After Figure 2 of Schosser et al.
  bin_pairs: >-
    Cosmic shear in each pair of redshift bins, with its own best fit and the prediction of the
    other side's, from which the residuals are counted. The points are correlated, so neighbours
    stray together. A residual beyond 3.6 is drawn there.
  four_posteriors: >-
    The posteriors from each side's real data and from its hypothetical data. After Figure 3 of
    Schosser et al.
  distances: >-
    The distance s between real and hypothetical data in each data space, as the hypothetical data
    are redrawn with noise. The line is s without noise. s is not a number of sigmas: it ignores the other experiment's
    uncertainty. After Figure 4 of Schosser et al.
  slopes: >-
    How strongly the distance s responds to each point: the slope ∂s/∂ln y, with its spread as the
    hypothetical data are redrawn. After Figure 5 of
    Schosser et al.
  shifts: >-
    How far each point lies from its hypothetical value, in its own errors, and the change in s when
    it is moved there. s is not a number of sigmas: it ignores the other experiment's uncertainty.
    After Figure 6 of Schosser et al.

tables:
  cross_checks: The tension by each statistic. The first row of a pair is its headline.
  groups: Each group of points, ranked by the significance of its offset, not by its share.
  offsets: Every offset that was tried, the most significant first.
  distance: >-
    The distance in each side's data space. s is not a number of sigmas: it ignores the other
    experiment's uncertainty. Where s is marked <, the refit wanted more baryons than CLASS can take,
    so that row has only limits.
  points: >-
    Every data point, with what the study found for it. Each side's points are ranked by the size of
    their slope. Sort by shift for those whose own discrepancy adds most to s.

columns:
  groups: &offsets
    p: The probability of so large an offset among all those tried.
    method: A refit, or the reason why the offset has none.
  offsets: *offsets
  distance:
    s: The data-space distance. It is not a number of sigmas.
    mean: The mean and standard deviation of s as the hypothetical data are redrawn with noise.
    half_s_squared: s²/2, which approximates the KL divergence, in nats.
    kl: The exact KL divergence between the posteriors from the real and the hypothetical data.
    predictive_p: The tail probability of all of the data under the other side's predictions.
    linearised: Whether the hypothetical posterior is from a local expansion that fresh solver runs did not confirm.
  points:
    n_sigma: The value less its hypothetical value, over its error.
    hypothetical: What the other side's fit predicts for the point.
    slope: ∂s/∂ln y, the response of s to the point, and its spread as the hypothetical data are redrawn.
    shift: The change in s when the point is set to its hypothetical value.
    surprise: The KL divergence of the posterior from the one without the point, in nats.
    tail_probability: The point's two-sided tail probability, as predicted by all other data.
    k_hat: >-
      Whether the surprise and the tail probability, which come from reweighting the chain, can be
      trusted. Above 0.7 the point is refitted.

headings:
  distance:
    space: data space
    s: $s$
    mean: $s$ redrawn
    half_s_squared: $s^2/2$
    kl: KL
    predictive_p: predictive $p$
  points: {tail_probability: tail $p$}

hidden:
  groups: [family, tried, asked, in_own_errors, template]
  offsets: [family, tried, template]
  points: [side, bin1, bin2, scale]

page_only:
  groups: [points, method, offset_sigma, q_without, dof_without]
  offsets: [asked, in_own_errors]
  distance: [half_s_squared, linearised]
  points: [z, ell, value, hypothetical, surprise, tail_probability, k_hat]

figure_sources: {bin_pairs: bin_pairs}

collapsed: [offsets, points]

citations:
  Methods: [schosser2024, vehtari2024]
  Software: [getdist, arviz]
