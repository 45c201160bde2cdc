"""What a finished linkage yields: tables, estimates, releases and the report."""
