"""Duplicates within one file, and scores for given pairs."""
