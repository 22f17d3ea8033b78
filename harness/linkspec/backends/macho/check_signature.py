"""Checks the ad hoc code signature, a hash of each page, which macOS requires on arm64."""

import hashlib
from collections.abc import Iterator
from struct import Struct

from linkmodel.formats.errors import FormatError
from linkmodel.macho.abi import LC
from linkmodel.macho.file import LINKEDIT_DATA, MachO
from linkmodel.macho.options import Command
from linkspec.results import Finding

_RULE = "macho.code-signature"
_SUPER_BLOB, _INDEX = Struct(">I4xI"), Struct(">II")
_DIRECTORY = Struct(">I12xI8xIIBBxB")
_EMBEDDED_SIGNATURE, _CODE_DIRECTORY = 0xFADE0CC0, 0xFADE0C02
_HASHES = {1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384"}
_SHORTEST_HASH = 20


def check_signature(command: Command, file: MachO) -> Iterator[Finding]:
    try:
        if place := file.fields(LINKEDIT_DATA, LC.CODE_SIGNATURE):
            if why := _fault(file, *place):
                yield Finding(_RULE, f"the signature of {file.name} {why}")
        elif file.cpu == "aarch64" and not command.has("-no_adhoc_codesign"):
            yield Finding(_RULE, f"{file.name} is not signed")
    except FormatError as damage:
        yield Finding(_RULE, str(damage))


def _fault(file: MachO, start: int, size: int) -> str | None:
    what = "the signature"
    blob = file.part(start, size, what)
    magic, count = file.unpack(_SUPER_BLOB, blob, 0, what)
    parts = dict(
        file.unpack(_INDEX, blob, _SUPER_BLOB.size + n * _INDEX.size, what) for n in range(count)
    )
    if magic != _EMBEDDED_SIGNATURE or 0 not in parts:
        return "has no code directory"
    magic, hashes, pages, limit, width, kind, power = file.unpack(_DIRECTORY, blob, parts[0], what)
    if magic != _CODE_DIRECTORY or kind not in _HASHES or width < _SHORTEST_HASH or power > 31:
        return "has a damaged code directory"
    page = 1 << power if power else max(limit, 1)
    if limit != start or pages != -(-limit // page):
        return "does not cover just what lies before it"
    for number in range(pages):
        signed = file.data[number * page : min((number + 1) * page, limit)]
        at = parts[0] + hashes + number * width
        if blob[at : at + width] != hashlib.new(_HASHES[kind], signed).digest()[:width]:
            return f"has the wrong hash for the page at the offset {number * page:#x}"
    return None
