"""A helper in a folder without __init__.py."""

CHUNKS = 0
