"""Operators that read positions or sizes from a tensor, or write them to one."""
