"""Reductions over some axes."""
