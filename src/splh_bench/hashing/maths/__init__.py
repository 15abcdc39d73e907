"""Pieces of maths that several methods share."""
