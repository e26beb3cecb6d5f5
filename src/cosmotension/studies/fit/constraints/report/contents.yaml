title: Constraints

figures:
  triangle: >-
    The posteriors of all the fits. A pair of parameters has 68% and 95% regions. A fit is missing
    from the panels of any parameter that it does not constrain.
  equation_of_state: >-
    The dark-energy equation of state w(z), with its median and 68% band. One or two fits have
    their 95% bands too.
  principal_components: >-
    The best-measured uncorrelated combinations of the bins of w(z). The legend gives the amplitude
    of each, which is 0 for a cosmological constant.

tables:
  constraints: >-
    Each parameter's posterior mean with its 68% interval, or its one-sided 95% limit where the
    posterior peaks at a prior's edge. The CSV has every parameter, with its best fit and 95% interval.
  principal_components: >-
    The uncorrelated combinations of the bins of w + 1, best measured first, with the weight of each
    bin.

columns:
  principal_components:
    mean: The amplitude, which is 0 for a cosmological constant.
    prior_std: The spread from the prior alone. The data measure a component only if its error is well below this.

headings:
  principal_components: {mean: amplitude, prior_std: the prior's spread}

citations:
  Software: [getdist]
