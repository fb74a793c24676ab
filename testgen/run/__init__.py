"""Builds a suite with CMake, launches it, and collects the results."""
