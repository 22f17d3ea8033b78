"""The results of the checks for irregular inputs."""

from collections.abc import Iterator

from linkmodel.formats.elf.file import Section
from linkmodel.link.errors import LinkError, Unknown, UnknownKind, bad_input

Irregularities = Iterator[LinkError | Unknown]

LARGEST_ALIGNMENT = 1 << 31
"""lld refuses an alignment that does not fit in 32 bits."""


def permitted_error(message: str) -> LinkError:
    return bad_input(message).permitted()


def unknown_input(message: str, *sections: Section) -> Unknown:
    """An input whose meaning is unclear. It affects these sections, or anything if none is
    given."""
    return Unknown(UnknownKind.INPUT, message, is_confined=bool(sections), sections=sections)
