#!/usr/bin/env python3
"""A sound linker that knows only what the handout of `static` lists, and refuses all else.

It shares nothing with linker.c. Each input section gets a segment of its own, from an address
with every bit in use; the headers are not loaded, and the program headers come last in the file.
"""

import struct
import sys
from pathlib import Path
from types import SimpleNamespace

PAGE = 4096
ABS, COMMON, WEAK, NOBITS, RELA, SYMTAB = 0xFFF1, 0xFFF2, 2, 8, 4, 2
FIELDS = {1: "<Q", 2: "<i", 4: "<i", 10: "<I", 11: "<i"}
LOADED = (".text", ".data", ".bss", ".rodata")
PC_RELATIVE = (2, 4)
SECTION = ("name", "type", "flags", "address", "offset", "size", "link", "info", "align", "step")
SYMBOL = ("name", "info", "other", "index", "value", "size")


def records(layout, fields, data):
    rows = struct.iter_unpack(layout, data)
    return [SimpleNamespace(**dict(zip(fields, row, strict=True))) for row in rows]


def text(table, at):
    return table.data[at : table.data.index(0, at)].decode()


def read_object(data):
    start, count, names = struct.unpack_from("<Q12xHH", data, 40)
    sections = records("<IIQQQQIIQQ", SECTION, data[start : start + 64 * count])
    for s in sections:
        s.data = bytearray(b"" if s.type == NOBITS else data[s.offset : s.offset + s.size])
    for s in sections:
        if s.flags & 2 and text(sections[names], s.name) not in LOADED:
            sys.exit("a section that the handout does not list")
    (table,) = (s for s in sections if s.type == SYMTAB)
    symbols = records("<IBBHQQ", SYMBOL, table.data)
    for symbol in symbols:
        symbol.name, symbol.bind = text(sections[table.link], symbol.name), symbol.info >> 4
        symbol.section = sections[symbol.index] if 0 < symbol.index < ABS else None
    return SimpleNamespace(sections=sections, symbols=symbols)


def read_members(data):
    at = 8
    while at < len(data):
        size = int(data[at + 48 : at + 58])
        if data[at + 60 : at + 64] == b"\x7fELF":
            yield read_object(data[at + 60 : at + 60 + size])
        at += 60 + size + size % 2


def rank(symbol):
    if symbol.index == COMMON:
        return 2, symbol.size
    return (1 if symbol.bind == WEAK else 3), 0


def resolve(paths):
    objects, defined, wanted = [], {}, set()

    def take(file):
        objects.append(file)
        for symbol in (symbol for symbol in file.symbols if symbol.bind):
            rival = defined.get(symbol.name)
            if not symbol.index:
                wanted.update([symbol.name] if symbol.bind != WEAK else [])
            elif rival and rank(rival) == rank(symbol) == (3, 0):
                raise ValueError(f"{symbol.name} is defined again")
            elif not rival or rank(symbol) > rank(rival):
                defined[symbol.name] = symbol

    def is_needed(file):
        return any(s.bind and s.index and s.name in wanted - set(defined) for s in file.symbols)

    for data in (Path(path).read_bytes() for path in paths):
        if data.startswith(b"!<arch>"):
            members = list(read_members(data))
            while member := next(filter(is_needed, members), None):
                take(member)
        else:
            take(read_object(data))
    if missing := wanted - set(defined):
        raise KeyError(missing)
    return objects, defined


def link(paths):
    objects, defined = resolve(paths)
    pieces = [s for file in objects for s in file.sections if s.flags & 2 and s.size]
    for symbol in (symbol for symbol in defined.values() if symbol.index == COMMON):
        symbol.section = SimpleNamespace(flags=3, size=symbol.size, data=b"")
        symbol.value = 0
        pieces.append(symbol.section)
    end = 0x7ABCD000
    for piece in pieces:
        piece.address, end = end, end + piece.size + -piece.size % PAGE

    def address(symbol):
        symbol = defined.get(symbol.name, symbol) if symbol.bind else symbol
        return symbol.value + (symbol.section.address if symbol.section else 0)

    for file in objects:
        for table in (s for s in file.sections if s.type == RELA):
            patched = file.sections[table.info]
            for at, kind, index, addend in struct.iter_unpack("<QIIq", table.data):
                origin = patched.address + at if kind in PC_RELATIVE else 0
                value = address(file.symbols[index]) + addend - origin
                struct.pack_into(FIELDS[kind], patched.data, at, value)
    image, segments = bytearray(PAGE), b""
    for piece in pieces:
        rights = 4 | (piece.flags & 1) << 1 | piece.flags >> 2 & 1
        place = (len(image), piece.address, 0, len(piece.data), piece.size, PAGE)
        segments += struct.pack("<II6Q", 1, rights, *place)
        image += piece.data + bytes(-len(piece.data) % PAGE)
    header = (2, 62, 1, address(defined["_start"]), len(image), 0, 0, 64, 56, len(pieces), 0, 0, 0)
    struct.pack_into("<16sHHIQQQI6H", image, 0, b"\x7fELF\2\1\1", *header)
    return image + segments


if __name__ == "__main__":
    _, option, output, *inputs = sys.argv
    assert option == "-o"
    Path(output).write_bytes(link(inputs))
