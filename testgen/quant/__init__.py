"""Quantization conventions and rounding rules, on bare arrays."""
