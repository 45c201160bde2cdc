"""The Files page: the two files, what is compared, and for which pairs."""
