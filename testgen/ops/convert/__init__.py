"""Conversions between floats and codes, and between scales."""
