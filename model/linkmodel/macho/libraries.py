"""What a link needs from a dylib: its install name, by which dyld finds it, and its exports.

A `.tbd` file holds just that, as text, so that one can link against a library without having it.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.macho.abi import APPLE_NAMES, LC
from linkmodel.macho.image import Image, read_image
from linkmodel.macho.options import pack_version

Read = Callable[[str], bytes | None]
"""Reads a file, given its path as a command line or an image has it. None if there is none."""

_STUB_KEYS = {"targets", "symbols", "weak-symbols"}


class LibraryExport(NamedTuple):
    is_weak: bool
    home: str
    """The file that defines the symbol. It is another library if the symbol is re-exported."""


@dataclass(frozen=True, eq=False)
class Library:
    name: str
    install_name: str
    exports: Mapping[str, LibraryExport]
    versions: tuple[int, ...]
    """Its current and its compatibility version."""


def candidates(
    install_name: str, loader: str, program: str, rpaths: Sequence[str]
) -> Iterator[str]:
    """The paths that an install name stands for, in the order in which they are tried."""
    first, _, rest = install_name.partition("/")
    homes = {"@loader_path": loader, "@executable_path": program}
    if first in homes:
        yield os.path.normpath(os.path.join(os.path.dirname(homes[first]), rest))
    elif first == "@rpath":
        for rpath in rpaths:
            yield from candidates(f"{rpath}/{rest}", loader, program, ())
    else:
        yield os.path.normpath(install_name)


def library_of(image: Image, read: Read, within: tuple[str, ...] = ()) -> Library:
    name = image.file.name
    if len(own_names := image.paths(LC.ID_DYLIB)) != 1:
        raise FormatError(f"{name} does not have one install name")
    exports = {symbol: LibraryExport(e.is_weak, name) for symbol, e in image.exports.items()}
    for inner, command in image.libraries:
        if command == LC.REEXPORT_DYLIB:
            paths = candidates(inner, name, name, image.paths(LC.RPATH))
            found = next(((p, data) for p in paths if (data := read(p)) is not None), None)
            if found is None or found[0] in within or os.path.isabs(inner):
                raise UnsupportedFormat(f"finding {inner}, which {name} re-exports")
            exports = {**library_of(read_image(*found), read, (*within, name)).exports, **exports}
    return Library(name, own_names[0], exports, image.versions(LC.ID_DYLIB)[own_names[0]])


def read_stub(name: str, data: bytes, cpu: str) -> Library:
    try:
        documents = list(yaml.load_all(data, yaml.CBaseLoader))
    except yaml.YAMLError as error:
        raise FormatError(f"{name} is not YAML: {' '.join(str(error).split())}") from None
    stub = documents[0] if len(documents) == 1 and isinstance(documents[0], dict) else {}
    if stub.get("tbd-version") != "4" or {"reexported-libraries", "reexports"} & set(stub):
        raise UnsupportedFormat(f"{name} is not a stub of version 4 for one plain library")
    target, install_name = f"{APPLE_NAMES[cpu]}-macos", stub.get("install-name")
    if not isinstance(install_name, str) or target not in _list(name, stub, "targets", str):
        raise FormatError(f"{name} has no install name, or is not for {target}")
    exports: dict[str, LibraryExport] = {}
    for group in _list(name, stub, "exports", dict):
        if unknown := sorted(set(group) - _STUB_KEYS):
            raise UnsupportedFormat(f"`{unknown[0]}` in {name}")
        if target in _list(name, group, "targets", str):
            for key, is_weak in (("symbols", False), ("weak-symbols", True)):
                exports |= dict.fromkeys(_list(name, group, key, str), LibraryExport(is_weak, name))
    if any(symbol.startswith("$ld$") for symbol in exports):
        raise UnsupportedFormat(f"the `$ld$` directives in {name}")
    versions = (str(stub.get(f"{which}-version", 1)) for which in ("current", "compatibility"))
    return Library(name, install_name, exports, tuple(map(pack_version, versions)))


def _list(name: str, record: dict[str, Any], key: str, kind: type) -> list[Any]:
    items = record.get(key, [])
    if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
        raise FormatError(f"{name}: `{key}` is not a list of the right things")
    return items
