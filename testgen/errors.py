"""The errors that testgen reports as one message, each with its exit status."""


class TestgenError(Exception):
    """A problem that the user can act on. The message names the cause and the remedy."""

    __test__ = False  # pytest would collect it by its name
    exit_status = 3


class InputError(TestgenError, ValueError):
    """Bad usage or bad input."""

    exit_status = 2


class UnsupportedError(InputError):
    """A valid request that the chosen runtime, oracle or file format cannot take."""


class ToolError(TestgenError):
    """A tool, a build or a board failed, or output was lost."""
