"""Tension and its attribution, model comparison, profile likelihoods and leave-out prediction."""
