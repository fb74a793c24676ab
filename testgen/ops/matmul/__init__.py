"""Products of two operands that may both vary."""
