"""What a check of regularity gives."""

from collections.abc import Iterator

from linkmodel.formats.elf.file import Section
from linkmodel.link.errors import LinkError, Unknown, UnknownKind, bad_input

Irregularities = Iterator[LinkError | Unknown]


def refusable(message: str) -> LinkError:
    return bad_input(message).permitted()


def doubtful(message: str, *sections: Section) -> Unknown:
    """Without any section, it may affect anything."""
    return Unknown(UnknownKind.INPUT, message, is_confined=bool(sections), sections=sections)
