"""What a check of regularity gives."""

from collections.abc import Iterator

from linkmodel.formats.elf.file import Section
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.errors import LinkError, Unknown, UnknownKind, bad_input

Irregularities = Iterator[LinkError | Unknown]


def refusable(message: str) -> LinkError:
    return bad_input(message).permitted()


def violation(message: str) -> LinkError:
    return bad_input(message).violation()


def malformed(message: str, *sections: Section) -> Irregularities:
    """A refusal is right, and the meaning of any output is open."""
    yield violation(message)
    yield doubtful(message, *sections)


def unreadable(error: FormatError, *sections: Section) -> Irregularities:
    if isinstance(error, UnsupportedFormat):
        yield doubtful(str(error), *sections)
    else:
        yield from malformed(str(error), *sections)


def doubtful(message: str, *sections: Section) -> Unknown:
    """Without any section, it may affect anything."""
    return Unknown(UnknownKind.INPUT, message, is_confined=bool(sections), sections=sections)
