"""What heapreel raises and warns of. The messages are those of the command line."""


class Error(Exception):
    """The base of the two errors below."""


class InputError(Error):
    """A file cannot be used: it is missing, damaged, or of the wrong kind."""


class UsageError(Error, ValueError):
    """The question is wrong: an unknown classifier, a state out of range."""


class CaveatWarning(UserWarning):
    """Something to know before trusting an answer, such as a gap in the trace."""
