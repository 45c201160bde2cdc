"""Files of any format become tables of text, which are then prepared for linking."""
