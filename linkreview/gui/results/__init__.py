"""The Results page: exports, estimates, sign-off and the report."""
