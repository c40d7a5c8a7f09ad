"""Failures that are put in words for the operator."""


class PlainError(Exception):
    """Its message holds no user's text and no secret. Only such a message is logged."""


class OperatorError(PlainError):
    """Its message is one line that names the cause and, where there is one, the fix."""
