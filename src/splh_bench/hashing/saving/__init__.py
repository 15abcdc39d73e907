"""Saved models: their files, their earlier formats, and the model that a run saves."""
