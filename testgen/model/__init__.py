"""Tensors, operators and cases: frozen, and with no input or output."""
