title: Fit

figures:
  triangle: The posterior of each parameter and pair of parameters, whose contours hold 68% and 95%.
  residuals: >-
    The data, the best fit, and the residuals. Many points are binned, with errors that ignore
    correlations.
  bin_pairs: >-
    Cosmic shear in each pair of redshift bins, with the best fit and the residuals. The points are
    correlated, so neighbours stray together. A residual beyond 3.6 is drawn there.
  equation_of_state: >-
    The dark-energy equation of state w(z), with its median and its 68% and 95% bands.
  principal_components: >-
    The best-measured uncorrelated combinations of the bins of w(z). The legend gives the amplitude
    of each, which is 0 for a cosmological constant.

tables:
  parameters: Each parameter's posterior and best-fit value.
  points: Every data point, with what the study found for it.
  principal_components: >-
    The uncorrelated combinations of the bins of w + 1, best measured first, with the weight of each
    bin.

columns:
  points:
    prediction: The best fit's prediction.
    n_sigma: The value less its prediction, over its error.
  principal_components:
    mean: The amplitude, which is 0 for a cosmological constant.
    prior_std: The spread from the prior alone. The data measure a component only if its error is well below this.

headings:
  principal_components: {mean: amplitude, prior_std: the prior's spread}

figure_sources: {residuals: points, bin_pairs: bin_pairs, equation_of_state: equation_of_state}

collapsed: [points]

citations:
  Software: [getdist]
