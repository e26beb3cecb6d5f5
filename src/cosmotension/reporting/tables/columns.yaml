# The display rules of a column in any table. A kind's contents.yaml adds to `headings` and `descriptions`.

# The columns that identify a row come first, in this order.
key_columns: [data, dataset, space, a, b, model, against, first, second, group, name, statistic, parameter]
# A long table shows the rows with the largest absolute value in the first of these that it has.
rank_columns: [delta_elpd, slope, n_sigma, share, k_hat]
# A value's error is in the column named here, or else in `<name>_error`.
# One that a kind lists as `hidden` or `page_only` is not joined to its value.
error_columns: {value: error, mean: std}
# These values are rounded to the precision of the error in another column.
precision_columns: {best: std, hypothetical: error, prediction: error}
# By flag column: the columns that hold bounds where it is set, and the relation of each.
bound_flags:
  bound: &tail {p: <, sigma: ">"}
  law: *tail
  simulated_bound: {simulated_p: <, simulated_sigma: ">"}
  bound_without: {sigma_without: ">"}
  omega_b_capped: {s: <, mean: <, half_s_squared: <, kl: <, predictive_p: ">"}
# These appear only as part of other cells, or only in figures.
hidden:
  [bound, bound_without, omega_b_capped, limit, upper_68, upper_95, row, observable, auxiliary, series,
   unit, experiment, spectrum, form, simulated_bound]
# Rounding. Other numbers have four significant digits, and probabilities two.
two_decimals:
  [q, q_without, sigma, sigma_without, offset_sigma, wilks_sigma, n_sigma, in_own_errors, k_hat,
   simulated_sigma, chi2, delta_chi2, delta_chi2_a, delta_aic, delta_aic_a, ln_b, ln_b_a, delta_ln_z, delta_elpd,
   information_gain, s, half_s_squared, p_loo, elpd, share, shift]
two_digits:
  [surprise, within, between, scale, quadrature, chain_shift, emulator_median, emulator_worst,
   ln_z_error, ln_b_error, elpd_error, monte_carlo_error]
probabilities: [p, predictive_p, tail_probability, probability, probability_in_model]
# The labels of coded values.
value_labels:
  scatter: {gaussian: Gaussian, scaled: scaled errors, student_t: Student's t}
  method: {psis: reweighted, refit: refitted}
  law: {chi2: χ² law, bound: simulations, simulation: simulations, wilks: Wilks}

headings:
  dataset: data set
  a: one side
  b: other side
  first: first model
  second: second model
  lower_68: 68% interval
  lower_95: 95% interval
  best: best fit
  z: $z$
  ell: $\ell$
  q: $Q$
  p: $p$
  law: $p$ from
  sigma: $N_\sigma$
  n_sigma: residual [$\sigma$]
  offset_sigma: $N_\sigma$
  in_own_errors: in own errors
  q_without: $Q$ without
  dof_without: dof without
  sigma_without: $N_\sigma$ without
  k_hat: k-hat
  ln_z: $\ln Z$
  ln_b: $\ln B$
  chi2: $\chi^2$
  delta_chi2: $\Delta\chi^2$
  delta_aic: ΔAIC
  delta_chi2_a: $\Delta\chi^2$, one side
  delta_aic_a: ΔAIC, one side
  ln_b_a: $\ln B$, one side
  wilks_sigma: Wilks' $\sigma$
  delta_elpd: ΔELPD
  ln_b_error: Monte Carlo error
  elpd_error: Monte Carlo error
  monte_carlo_error: Monte Carlo error

descriptions:
  mean: The posterior mean and standard deviation.
  best: The value at the best fit.
  lower_68: The central 68% interval.
  lower_95: The 95% interval, or a one-sided limit where the posterior peaks at its prior's edge.
  points: The number of data points in the group.
  q: The χ² that it costs to fit both sides with one set of parameters.
  dof: Degrees of freedom.
  p: The probability of so large a value if the data sets agree.
  sigma: p in two-sided Gaussian sigmas.
  law: Where p comes from, the χ² law or simulations. A bound is a 95% upper limit on p.
  share: The part of Q that sits here. It is signed, and does not assign blame.
  offset: The group's excess over the fit to all other data. Positive means that it lies above.
  offset_sigma: The offset's significance, before allowing for the number tried.
  in_own_errors: The offset over the error that the group itself quotes for it.
  asked: Whether the group is from a split that was asked for.
  q_without: Q once the group is removed.
  dof_without: The degrees of freedom left then.
  sigma_without: The tension left then, in sigmas.
  k_hat: >-
    Whether reweighting a chain can stand in for a new fit. It is the shape of the weights' Pareto
    tail, and reweighting is reliable up to 0.7.
  ln_z: The natural logarithm of the evidence, with its Monte Carlo error.
  chi2: χ² at the best fit.
  probability: The posterior probability.
  wilks_sigma: Δχ² in sigmas by Wilks' theorem, for nested models.
  delta_elpd: >-
    The first model's ELPD less the second's, so a negative value favours the second. The ELPD, or
    expected log predictive density, is the log probability that a fit gives to data withheld from it.
