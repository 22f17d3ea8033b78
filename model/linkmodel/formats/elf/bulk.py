"""Reading a whole table at once. A large link has hundreds of thousands of records and names."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, TypeVar

from linkmodel.formats.elf.records import decode_name

_Record = TypeVar("_Record", bound=tuple[Any, ...])


def as_records(kind: type[_Record], rows: Iterable[tuple[Any, ...]]) -> list[_Record]:
    """Each row has every field of the named tuple. This spares a call of `kind` for each."""
    return list(map(tuple.__new__, repeat(kind), rows))


def names_at(table: bytes, offsets: Iterable[int]) -> list[str]:
    """From a string table. A name that lies outside it is empty."""
    text = table.decode("latin-1") + "\0"  # One character a byte, so that the offsets hold.
    names = [text[at : text.find("\0", at)] for at in offsets]
    return names if text.isascii() else [decode_name(name.encode("latin-1")) for name in names]
