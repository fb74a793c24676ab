"""Operators that pair the elements of two tensors, which broadcast."""
