"""The cells and lines that most kinds of output make from results."""
