"""Regression of a column of one file on columns of the other, allowing for false links."""
