"""Counts of patterns -> a Fit: m, u, the prior on links, a weight for each pattern, and the pairs worth keeping."""
