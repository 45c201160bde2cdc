"""The report: what goes into it, and its HTML page."""
