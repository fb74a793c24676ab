"""Functions of one tensor's values."""
