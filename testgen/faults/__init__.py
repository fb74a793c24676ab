"""Faulty kernels, as functions of a model of the right one."""
