"""The exceptions that the readers raise."""


class FormatError(Exception):
    """The bytes break the rules of their format. The message names the file and the cause."""


class UnsupportedFormat(FormatError):
    """The file may be valid, but it uses something that the model cannot read."""
