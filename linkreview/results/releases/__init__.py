"""Numbered releases that never change once they are signed."""
