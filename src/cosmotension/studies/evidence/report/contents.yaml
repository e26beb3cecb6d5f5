title: Evidence

figures:
  evidence: >-
    The evidence ln Z of each model under each auxiliary choice, and the models' probabilities once
    those choices are summed over.
  averaged: The model-averaged posterior. Under it is each model's, scaled by its probability.
  prior_width: >-
    How the Bayes factor ln B depends on the width of the extra parameters' priors. Positive values
    favour the larger model. The dot is at the priors that were used, and any auxiliary choices are
    summed over. Within the grey band the evidence does not decide.
  contours: >-
    Each model's posterior of the parameters that extend the simplest one. Contours hold 68% and 95%,
    and dashes mark ΛCDM.
  equation_of_state: The dark-energy equation of state w(z) that each model allows.

tables:
  models: Each model's evidence and probability, with the auxiliary choices summed over.
  grid: The evidence of each model under each auxiliary choice.
  comparisons: One model against another. Positive Δχ² and ln B favour the one under 'model'.
  averaged: Parameters averaged over the models, each weighted by its probability.
  prior_width: >-
    ln B as the priors of the extra parameters are narrowed or widened, with any
    auxiliary choices summed over.

columns:
  models:
    prior: The model's prior probability.
    ln_b: ln Z less the first model's. Positive favours this model.
  grid:
    information_gain: The KL divergence of the posterior from the prior, in nats.
    delta_ln_z: ln Z less the first row's.
    probability_in_model: The probability of these choices, given the model.
  comparisons:
    delta_chi2: How much better 'model' fits than 'against', as twice the gain in ln L, with any normal priors that both have.
    ln_b: The log Bayes factor. Positive favours 'model'.
    savage_dickey: ln B from the larger model's posterior alone, as a check.
    simulated_p: >-
      The share of data sets, drawn from the best fit of 'against', to which 'model' gains as much Δχ².
    simulated_sigma: That share in two-sided Gaussian sigmas.
    simulations: How many were drawn. A grid has them at its first Gaussian choices only.
    sigma: The significance of Δχ², by Wilks' theorem where it holds and else by simulation.
    law: Where that significance comes from. If no simulation gained as much, it is a 95% lower limit.
  averaged:
    within: The variance within the models.
    between: The variance between the models' means.
  prior_width:
    scale: The priors' width, relative to the one used.
    ln_b: The log Bayes factor. Positive favours 'model'.

headings:
  models: {prior: prior probability}
  grid:
    information_gain: KL
    delta_ln_z: $\Delta\ln Z$
    probability_in_model: given the model
  comparisons:
    extra_parameters: extra parameters
    savage_dickey: Savage–Dickey
    simulated_p: simulated $p$
    simulated_sigma: simulated $\sigma$
    law: $N_\sigma$ from
  averaged: {within: variance within, between: variance between}

page_only:
  prior_width: [ln_b_error]
  grid: [information_gain, probability_in_model]
  comparisons: [extra_parameters, note, simulated_p, simulated_p_error, simulations, wilks_sigma,
    simulated_sigma, law]

collapsed: [grid, prior_width]

citations:
  Software: [getdist]
