"""Regression on linked records."""
