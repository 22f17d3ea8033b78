"""Which programs took part in a run, so that a report can be trusted long afterwards.

A name proves little: `ld` may be a link, a script, or a file that a build replaces halfway.
"""

import hashlib
import os
import re
import tempfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from linkmodel.formats.errors import FormatError
from linkmodel.formats.read_elf import read_elf
from linkspec.toolchain.linker import Linker, ModelLinker

_SECONDS = 5.0
_LONGEST = 200
_COMPILERS = re.compile(r"GCC: |.*\b(clang|rustc) version ")


def ask_version(linker: Linker) -> str:
    """Its first line. Empty if it fails, hangs or floods, none of which counts against it."""
    if isinstance(linker, ModelLinker):
        return f"ld.linkspec {version('linkspec')}"
    hurried = replace(linker, seconds=min(linker.seconds, _SECONDS))
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as folder:
        done = hurried.link(["--version"], Path(folder))
    return done.text.partition("\n")[0].strip()[:_LONGEST] if done.status == 0 else ""


def program_files(linker: Linker) -> dict[str, str]:
    """The program that is started, and each file that its command names, with its SHA-256."""
    if isinstance(linker, ModelLinker):
        return {}
    paths = [word for word in linker.words if os.path.isabs(word) and os.path.isfile(word)]
    return {os.path.realpath(path): _digest(path) for path in paths}


def _digest(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def marks_in(output: bytes) -> list[str]:
    """How a linker signed its output: lld and mold in `.comment`, gold in a note, GNU ld not."""
    try:
        sections = read_elf("output", output).sections
    except FormatError:
        return []
    texts = []
    for section in sections:
        if section.name == ".comment":
            texts += section.data.split(b"\0")
        elif section.name == ".note.gnu.gold-version":
            texts.append(section.data[16:].rstrip(b"\0"))
    marks = (text[:_LONGEST].decode(errors="replace") for text in texts if text)
    return [mark for mark in marks if not _COMPILERS.match(mark)][:4]
