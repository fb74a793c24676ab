"""Operators with state, whose cases are series of calls."""
