title: Tension between pairs

figures:
  matrix: >-
    The tension between each pair of data sets, in two-sided Gaussian sigmas. For one
    pair in several models, the first side's value of what the second measures stands
    beside it, with the second's value in the first model as a band, and then each
    model's gain in AIC.

tables:
  matrix: The tension between each pair of data sets.
  cross_checks: The tension by each statistic. The first row of a pair is its headline.

columns:
  matrix:
    delta_chi2: How much better the model fits both sides than the first model does.
    delta_aic: That, less twice the number of its extra parameters. Positive favours the model.
    ln_b: The log Bayes factor of the joint fit. Positive favours the model.
    delta_chi2_a: How much better the model fits side a alone.
    delta_aic_a: That, less twice the number of its extra parameters.
    ln_b_a: The log Bayes factor from side a alone.
    compared: The parameters that both sides measure.

page_only:
  matrix: [law, note, compared, delta_chi2_a, delta_aic_a, ln_b_a]
  cross_checks: [value, dof]

citations:
  Methods: [raveri2021, handley2019, seehars2014]
