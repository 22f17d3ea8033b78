"""Finding and reading the files of a link: objects, archives, dylibs and their text stubs."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from linkmodel.formats.archive import is_archive, read_archive
from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.errors import LinkFailed, Unsupported, not_found
from linkmodel.macho.abi import MH
from linkmodel.macho.file import MachO, read_macho
from linkmodel.macho.image import Image
from linkmodel.macho.libraries import Library, Read, library_of, read_stub
from linkmodel.macho.options import Command, Input

_BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")


@dataclass(frozen=True, eq=False)
class InputArchive:
    """An archive. Its members are called `libx.a(member.o)`."""

    name: str
    members: tuple[MachO, ...]


class Found(NamedTuple):
    file: MachO | InputArchive | Library
    mode: str


def read_inputs(command: Command, read: Read, cpu: str) -> list[Found]:
    found: list[Found] = []
    libraries: dict[str, MachO | InputArchive | Library] = {}
    for given in command.inputs:
        name, data = _find(given, command, read)
        file = libraries.get(name) or _read(name, data, read, cpu)
        expected = InputArchive if given.mode == "whole" else Library
        if given.mode and not isinstance(file, expected):
            raise Unsupported(f"an option that is for another kind of file than {name}")
        if not isinstance(file, MachO):
            libraries[name] = file
        found.append(Found(file, given.mode))
    return found


def _find(given: Input, command: Command, read: Read) -> tuple[str, bytes]:
    paths = [given.name]
    if given.is_searched:  # All three suffixes are tried in one folder before the next.
        names = [f"lib{given.name}{suffix}" for suffix in (".tbd", ".dylib", ".a")]
        paths = [os.path.join(folder, name) for folder in command.values("-L") for name in names]
    for path in map(os.path.normpath, paths):
        if (data := read(path)) is not None:
            return path, data
    spelling = f"-l{given.name}" if given.is_searched else given.name
    raise LinkFailed(not_found(f"cannot find {spelling}"))


def _read(name: str, data: bytes, read: Read, cpu: str) -> MachO | InputArchive | Library:
    if is_archive(data):
        return InputArchive(name, tuple(_read_macho(*m, cpu) for m in _members(name, data)))
    if name.endswith(".tbd"):
        return read_stub(name, data, cpu)
    file = _read_macho(name, data, cpu)
    if file.type not in (MH.OBJECT, MH.DYLIB):
        raise FormatError(f"{name} is neither an object nor a dylib")
    return file if file.type == MH.OBJECT else library_of(Image(file), read)


def _read_macho(name: str, data: bytes, cpu: str) -> MachO:
    if data.startswith(_BITCODE):
        raise UnsupportedFormat(f"link-time optimisation, for {name}")
    file = read_macho(name, data)
    if file.cpu != cpu:  # Some linkers refuse such a file, and others ignore it.
        raise UnsupportedFormat(f"{file.name}, which is for another CPU")
    return file


def _members(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """BSD's `ar` writes a name as `#1/LENGTH`, and puts it in front of the member's bytes."""
    for member in read_archive(name, data).members:
        label, body = member.name, member.data
        if label.startswith("#1/") and label[3:].isdecimal():
            length = int(label[3:])
            label, body = decode_name(body[:length].rstrip(b"\0")), body[length:]
        if not label.startswith("__.SYMDEF"):
            yield f"{name}({label})", body
