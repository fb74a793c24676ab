"""Searches for failing cases, shrinks them, and writes them up."""
