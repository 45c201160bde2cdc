"""Two tables -> comparison levels for any pair, and a count of every pattern of levels."""
