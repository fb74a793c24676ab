"""Readers of the files that cases are made from."""
