"""The one way in which reading a file fails."""


class FormatError(Exception):
    """The bytes are not what their format demands. The message names the file and the cause."""


class UnsupportedFormat(FormatError):
    """The file may well be sound, but it uses something that the model cannot read."""


class InvalidFormat(UnsupportedFormat):
    """No edition of the format allows this, so a refusal is right. A later edition might."""
