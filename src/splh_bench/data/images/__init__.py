"""Computing features from images."""
