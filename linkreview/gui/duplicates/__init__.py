"""Finding, confirming and merging the duplicates within one file."""
