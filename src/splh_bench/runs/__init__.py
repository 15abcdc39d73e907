"""A run's spec, the streaming loop, the record store and the scheduler."""
