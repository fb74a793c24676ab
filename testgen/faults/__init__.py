"""Faulty kernels, as functions of a model of the right one, and the traits that a diagnosis names."""
