"""Blind audits, which measure precision and recall without the model."""
