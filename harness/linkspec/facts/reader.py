"""The base class of the readers, which find in a file the entries that a spec states facts about.

LIEF reads sections, symbols, relocations, exports, imports and needed libraries, because it shares
no mistakes with the model's writer. It accepts any damage, so the model's parser validates a file
first. Headers, segments, dynamic tags and load commands come from that parser alone. Probes and
control links state such facts, and importing LIEF would take longer than those links do.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any, ClassVar

from linkmodel.formats.elf.read import load_lief
from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError
from linkspec.results import Code

Traits = Mapping[str, Any]
"""What is stated or found of one entry, under the keys that a spec has for it."""


@dataclass(frozen=True)
class Entry:
    """A header, or an entry of any table. It holds copies, as LIEF frees its objects with the
    file."""

    traits: Traits = field(default_factory=dict)
    label: str = ""
    """How it appears in a message that lists all the entries found."""
    deferred: Traits = field(default_factory=dict)
    """Traits that are read from another table, and are compared last. If that table cannot be read,
    the value is the exception, which is raised only if the trait is needed."""


class Unseen(Exception):
    """Why a fact cannot be checked on this file."""

    def __init__(self, why: str, code: Code = Code.UNCHECKED_FACT) -> None:
        super().__init__(why)
        self.code = code


@dataclass(frozen=True)
class Reader:
    """A file of the build folder, which may be damaged. Its tables are read on first use.

    For each key of a spec, a subclass has a method `key(name, stated)`, which returns the entries
    of that name. Where a trait can be spelled in several ways, it returns the spelling that was
    stated."""

    name: str
    folder: Path
    is_probe: bool = False
    """For a probe, `needed` and `exports` are also read without LIEF, so that `audit` starts
    quickly."""

    FORMAT: ClassVar[str]
    SECTION_FLAGS: ClassVar[str] = "RWX"

    @cached_property
    def data(self) -> bytes:
        path = self.folder / self.name
        try:
            if path.is_file():
                return path.read_bytes()
        except OSError as error:
            raise FormatError(f"{self.name} cannot be read: {error.strerror}") from None
        raise FormatError(f"there is no file {self.name}")

    def is_left_to_audit(self, key: str, facts: Any) -> bool:
        return False

    def require_listed(self, name: str) -> None:
        """Raises Unseen if the file is free to leave this symbol out."""

    def are_libraries(self, found: Sequence[str], stated: Sequence[str]) -> bool:
        return list(found) == list(stated)

    def parse(self, kind: str, data: bytes, *tables: Callable[[], object], **options: bool) -> Any:
        """LIEF's parse of the file, which the caller must keep for as long as it uses any part of
        it.

        `tables` are called first, to validate the tables that the caller has not read. The caller
        has read the fact's own table, so damage that is found here only leaves the fact
        unchecked."""
        try:
            for validate in tables:
                validate()
        except FormatError as damage:
            raise Unseen(f"LIEF is not given a damaged file: {damage}") from None
        module = getattr(load_lief(), kind)
        config = module.ParserConfig()
        for option, value in options.items():
            setattr(config, f"parse_{option}", value)
        binary = module.parse(BytesIO(data), config)  # It may take plain bytes for a path.
        if binary is None:
            raise Unseen(f"LIEF cannot read {self.name}")
        return binary

    def complete(self, what: str, ours: Sized, liefs: Iterable[Any]) -> list[Any]:
        """LIEF's entries, as a list. LIEF silently drops those that it cannot read, so this raises
        Unseen unless they are as many as the model's parser found."""
        entries = list(liefs)
        if len(entries) != len(ours):
            raise Unseen(f"LIEF reads {len(entries)} {what} in {self.name}, not {len(ours)}")
        return entries


def text(name: str | bytes) -> str:
    """LIEF gives bytes for a name that is not UTF-8."""
    return decode_name(name) if isinstance(name, bytes) else name


def number(constant: Any) -> int:
    """LIEF gives a plain number where it has no name for a constant."""
    return int(getattr(constant, "value", constant))


def defer(read: Callable[..., object], *arguments: object) -> object:
    """The value of a deferred trait, or the exception that reading it raised."""
    try:
        return read(*arguments)
    except (Unseen, FormatError) as error:
        return error


def spelled(stated: object, *spellings: object) -> object:
    """The stated spelling if it is one of `spellings`, and otherwise the first of those."""
    return stated if stated in spellings else spellings[0]
