"""One file for each exercise, with its stub, solution, hints and judge, which use `trials`."""
