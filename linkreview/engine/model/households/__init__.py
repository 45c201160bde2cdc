"""Households as evidence: housemates' links support each other, and what they share counts once."""
