"""Figures that carry the uncertainty of the links: confidence sets, population size and regression."""
