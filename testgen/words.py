"""Counts in words."""


def counted(number: int, noun: str) -> str:
    """As "1 case" and "2 cases"."""
    return f"{number} {noun}{'s' * (number != 1)}"
