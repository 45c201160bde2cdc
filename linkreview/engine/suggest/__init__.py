"""From two tables to settings, each with its reason."""
