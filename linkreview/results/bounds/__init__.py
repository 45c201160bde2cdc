"""Hall & Fienberg's confidence set for the links, and the bounds that follow from it."""
