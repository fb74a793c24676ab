"""Operators that only move data."""
