"""Dual-system estimates of coverage and population size."""
