"""The outputs of a single run, and of any grid of runs, averaged over seeds alone."""
