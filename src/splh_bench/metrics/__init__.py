"""Hamming kernels, and the scores built on them."""
