"""The one exception that users see."""


class HarkError(Exception):
    """An expected failure. Its message is one line: the cause, then the remedy."""
