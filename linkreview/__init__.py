"""Bayesian one-to-one record linkage and clerical review."""
