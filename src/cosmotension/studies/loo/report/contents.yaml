title: Leave-out prediction

figures:
  elpd: >-
    How well each withheld group is predicted from all other data. ΔELPD is the first model's elpd
    less the other's, so a negative value favours the other model. With one model, its elpd is
    shown or, for cosmic shear, S8 without each group. Where k-hat is above 0.7, the value comes from a refit.
  explorer: >-
    The measurements, the posterior with and without the group that matters most, each model's
    prediction of every measurement with its group withheld, and the score by group.

tables:
  scores: >-
    Three scores of the same two models: Δχ² after seeing all the data, ln B before seeing any, and
    ΔELPD after seeing all but one group. A positive Δχ² or ln B, and a negative ΔELPD, favour the
    second model.
  delta_elpd: >-
    Which model better predicts each withheld group. ΔELPD is the first model's elpd less the
    other's, so a negative value favours the other model.
  without: >-
    Whether a preference rests on one group: Δχ² and ln B of the data less each group. Positive
    values favour the one under 'model'.
  loo: Each model's prediction of each withheld group, and how it was computed.

pages:
  explorer: >-
    Withhold groups of measurements, and watch the predictions, the posterior and the score respond.
    The page is one file and needs no network.

columns:
  scores:
    delta_chi2: How much better the second model fits, as twice the gain in ln L.
    ln_b: The log Bayes factor. Positive favours the second model.
    delta_elpd: >-
      The sum of the n groups' terms. Negative favours the second model. Its error is √n times their
      standard deviation.
  without:
    delta_chi2: How much better 'model' fits than 'against' once both are refitted without the group.
    ln_b: The log Bayes factor of the data without the group. Positive favours 'model'.
  loo:
    elpd: >-
      The expected log predictive density: the log probability that all other data give to the group.
      Higher is better.
    method: >-
      Whether the full chain was reweighted (psis), or the model was fitted again without the group
      (refit). A refit is made where k-hat is above 0.7, and is as reliable as the main fit.
    S8_without: The posterior mean and standard deviation of S8 once the group is withheld.
    p_loo: The group's part of the effective number of parameters.

headings:
  scores:
    chi2_favours: $\Delta\chi^2$ favours
    ln_b_favours: $\ln B$ favours
    elpd_favours: ΔELPD favours
  without: {group: without}
  loo: {elpd: ELPD, S8_without: $S_8$ without it, p_loo: '$p_\mathrm{loo}$'}

page_only:
  scores: [chi2_favours, ln_b_favours, elpd_favours]
  loo: [elpd_error]

collapsed: [loo]

citations:
  Methods: [vehtari2017, vehtari2024]
  Software: [getdist, arviz]
