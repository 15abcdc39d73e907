"""Sources of features, readers for their files, and the splits that runs use."""
