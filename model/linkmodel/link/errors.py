"""The ways in which a link must, or may, be refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from linkmodel.formats.errors import FormatError, InvalidFormat, UnsupportedFormat

if TYPE_CHECKING:  # It brings NumPy, which a command line can be refused without.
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
    """Its id in the rule catalogue."""
    message: str
    """Names every file involved."""
    symbol: str | None = None
    section: "Section | None" = field(default=None, compare=False)
    """The section with the relocation at fault, if a relocation is the cause."""

    def permitted(self) -> "PermittedError":
        return PermittedError(**vars(self))

    def violation(self) -> "Violation":
        return Violation(**vars(self))


class PermittedError(LinkError):
    """A reason for which one sound linker may refuse a link that another carries out."""


class Violation(PermittedError):
    """The link breaks a rule of an ABI or a manual, or no output of it could be right.

    So a refusal is right. But nothing obliges a linker to notice, and not all do."""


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
    """The link may well be sound, but it uses what the model does not understand, named here."""

    def __str__(self) -> str:
        return "; ".join(self.args)


class InvalidInput(Unsupported):
    """A violation that keeps the link from being planned: see `InvalidFormat`."""


class UnknownKind(Enum):
    OPTION = auto()
    SYMBOL = auto()
    """Sound linkers differ on what some symbols stand for."""
    SCRIPT = auto()
    """The plan has no layout from the scripts."""
    INPUT = auto()
    """An object has a feature that is in no table of `check/features.py`."""


@contextmanager
def refusing_bad_files() -> Iterator[None]:
    """A damaged file fails the link. One that the model cannot read makes it unsupported."""
    try:
        yield
    except InvalidFormat as error:
        raise InvalidInput(str(error)) from None
    except UnsupportedFormat as error:
        raise Unsupported(str(error)) from None
    except FormatError as error:
        raise LinkFailed(bad_input(str(error))) from None


class Unknown(NamedTuple):
    """Something that the model does not understand, and has planned the link without."""

    kind: UnknownKind
    message: str
    subjects: tuple[str, ...] = ()
    """The option as it was typed, or the names of the symbols."""
    is_confined: bool = True
    """It affects only these symbols, or only the layout. If not, it may affect anything."""
    sections: "tuple[Section, ...]" = ()
    """The sections that a linker which understands it may change or leave out."""
    is_plan_sound: bool = False
    """The plan has one of the sound readings, so an output that carries it out is right."""

    @property
    def affects_link(self) -> bool:
        """False for what means something only to other tools, and is copied by any linker."""
        is_inert = self.is_confined and not (self.subjects or self.sections)
        return not (is_inert and self.kind is UnknownKind.INPUT)


def ambiguous(message: str, *names: str, is_confined: bool = True) -> Unknown:
    return Unknown(UnknownKind.SYMBOL, message, names, is_confined)


def open_effect(message: str) -> Unknown:
    """An option that is modelled elsewhere, but that in this link may change anything."""
    return Unknown(UnknownKind.OPTION, message, is_confined=False)
