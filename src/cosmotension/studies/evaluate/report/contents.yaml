title: Evaluation

figures:
  residuals: The data, the prediction at the given point, and the residuals.

tables:
  chi2: Each data set's χ² at the given point.
  values: The parameters at that point, and what follows from them.
  points: Every data point, with its prediction.

columns:
  points:
    prediction: The prediction at the given point.
    n_sigma: The value less its prediction, over its error.

collapsed: [points]
