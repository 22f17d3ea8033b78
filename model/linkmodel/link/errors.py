"""The errors for which a link must or may be refused, and what the model does not understand."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from linkmodel.formats.errors import FormatError, UnsupportedFormat

if TYPE_CHECKING:  # This imports NumPy, which an error in the command line does not need.
    from linkmodel.formats.elf.file import Section


class ErrorKind(StrEnum):
    DUPLICATE = "duplicate"
    UNDEFINED = "undefined"
    OVERFLOW = "overflow"
    NEEDS_PIC = "needs-pic"
    PROTECTED = "protected"
    TLS_MISMATCH = "tls-mismatch"
    DISCARDED = "discarded"
    ASSERTION = "assertion"
    VERSION = "version"
    NOT_FOUND = "not-found"
    BAD_INPUT = "bad-input"


@dataclass(frozen=True)
class LinkError:
    """One reason to refuse a link."""

    kind: ErrorKind
    rule: str
    """The id, in the rule catalogue, of the rule that the link breaks."""
    message: str
    """It names every file involved."""
    symbol: str | None = None
    section: "Section | None" = field(default=None, compare=False)
    """The section with the relocation at fault, if a relocation is the cause."""

    def permitted(self) -> "PermittedError":
        return PermittedError(**vars(self))


class PermittedError(LinkError):
    """A reason for which one sound linker may refuse a link that another carries out."""


def not_found(message: str) -> LinkError:
    return LinkError(ErrorKind.NOT_FOUND, "link.input-exists", message)


def bad_input(message: str) -> LinkError:
    return LinkError(ErrorKind.BAD_INPUT, "link.input-is-valid", message)


class LinkFailed(Exception):
    def __init__(self, *errors: LinkError) -> None:
        super().__init__(*errors)
        self.errors = errors

    def __str__(self) -> str:
        return "\n".join(error.message for error in self.errors)


class Unsupported(Exception):
    """The link may be sound, but it uses something that the model does not implement."""

    def __str__(self) -> str:
        return "; ".join(self.args)


class UnknownKind(Enum):
    OPTION = auto()
    SYMBOL = auto()
    """Sound linkers resolve some symbols differently."""
    SCRIPT = auto()
    """The scripts could not be carried out, so the plan lacks their layout."""
    INPUT = auto()
    """An object has a feature that is in no table of `check/features.py`."""


@contextmanager
def refusing_bad_files() -> Iterator[None]:
    """Turns a parser's errors into `LinkFailed` for a damaged file, and otherwise `Unsupported`."""
    try:
        yield
    except UnsupportedFormat as error:
        raise Unsupported(str(error)) from None
    except FormatError as error:
        raise LinkFailed(bad_input(str(error))) from None


class Unknown(NamedTuple):
    """Something that the model does not understand. The link has been planned without it."""

    kind: UnknownKind
    message: str
    subjects: tuple[str, ...] = ()
    """The option as it was typed, or the names of the symbols."""
    is_confined: bool = True
    """Whether it affects only these symbols, or only the layout. If not, it may affect anything."""
    sections: "tuple[Section, ...]" = ()
    """The sections that a linker which understands it may change or leave out."""
    is_plan_sound: bool = False
    """Whether the plan follows one of the sound readings, so that a matching output is right."""

    @property
    def affects_link(self) -> bool:
        """False for data that only other tools interpret, and that any linker just copies."""
        is_inert = self.is_confined and not (self.subjects or self.sections)
        return not (is_inert and self.kind is UnknownKind.INPUT)


def ambiguous(message: str, *names: str, is_confined: bool = True) -> Unknown:
    """Returns the unknown for symbols that sound linkers resolve differently."""
    return Unknown(UnknownKind.SYMBOL, message, names, is_confined)


def open_effect(message: str) -> Unknown:
    """Returns the unknown for a known option whose effect on this link cannot be predicted."""
    return Unknown(UnknownKind.OPTION, message, is_confined=False)
