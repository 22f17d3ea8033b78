"""Writing a BSD archive. GNU ar cannot index Mach-O objects, and llvm-ar may be missing."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from linkmodel.formats.archive import MAGIC
from linkmodel.formats.elf.records import encode_name
from linkmodel.formats.errors import FormatError
from linkmodel.macho.file import PAIR, U32, read_macho
from linkspec.toolchain.steps import Step

_HEADER_SIZE = 60
_INDEX = "__.SYMDEF"


def archive_command(step: Step) -> list[str]:
    """A command that makes the same archive as `write_archive`, for `explain` and `repro` to
    show."""
    return ["llvm-ar", "--format=darwin", "qcsD", step.output, *step.arguments]


def write_archive(step: Step, folder: Path) -> None:
    files = [(os.path.basename(name), (folder / name).read_bytes()) for name in step.arguments]
    members = [_member(*file) for file in files]
    defined = [
        (name, number) for number, file in enumerate(files) for name in _defined_names(*file)
    ]
    names = b"".join(name for name, _ in defined)
    starts = [0, *accumulate(len(name) for name, _ in defined)]

    def index(first: int) -> bytes:
        places = [*accumulate(map(len, members), initial=first)]
        table = b"".join(PAIR.pack(starts[n], places[at]) for n, (_, at) in enumerate(defined))
        return _member(_INDEX, U32.pack(len(table)) + table + U32.pack(len(names)) + names)

    whole = [MAGIC, index(len(MAGIC) + len(index(0))), *members]
    (folder / step.output).write_bytes(b"".join(whole))


def _defined_names(name: str, data: bytes) -> Iterator[bytes]:
    with suppress(FormatError):  # A member need not be an object.
        for symbol in read_macho(name, data).symbols:
            if symbol.is_external and not symbol.is_undefined:
                yield encode_name(symbol.name) + b"\0"


def _member(name: str, data: bytes) -> bytes:
    """In the BSD format the name comes before the data. Both are padded to a multiple of 8
    bytes."""
    label = encode_name(name)
    label += bytes(-(_HEADER_SIZE + len(label)) % 8)
    body = label + data + b"\n" * (-len(data) % 8)
    return b"#1/%-13d%-12d%-6d%-6d%-8o%-10d`\n" % (len(label), 0, 0, 0, 0o644, len(body)) + body
