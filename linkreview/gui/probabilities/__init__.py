"""The Probabilities page: running the chains, judging them, and trying other priors."""
