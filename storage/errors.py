"""Failures that the operator can mend."""


class OperatorError(Exception):
    """Its message is one line that names the cause and, where there is one, the fix."""
