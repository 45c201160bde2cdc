"""The facade that the window, the commands and notebooks all call. Start at `facade.py`."""
