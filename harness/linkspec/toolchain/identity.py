"""Identifies the programs that took part in a run, so that a report says exactly what was tested.

A name is not enough: `ld` may be a symbolic link, a script, or a file that is replaced during the
run.
"""

import hashlib
import os
import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from linkmodel import __version__
from linkspec.toolchain.compiler import Compiler, run_compiler
from linkspec.toolchain.linker import Linker, ModelLinker
from linkspec.toolchain.process import run_process

_SECONDS = 5.0
_LONGEST = 200
# lld, wild and mold write their names in `.comment`, and gold in a note. GNU ld writes none.
_MARKS = [
    re.compile(start + rb"[ -~]{1,200}(?=\0)") for start in (rb"Linker: ", rb"mold \d", rb"gold \d")
]


def ask_version(linker: Linker) -> str:
    """Return the first line of `--version`. It is empty if that fails, which is not a fault."""
    if isinstance(linker, ModelLinker):
        return f"ld.linkspec {__version__}"
    limited = replace(linker, seconds=min(linker.seconds, _SECONDS))
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as folder:
        done = limited.link(["--version"], Path(folder))
    return done.text.partition("\n")[0].strip()[:_LONGEST] if done.status == 0 else ""


def program_files(linker: Linker) -> dict[str, str]:
    """Return the SHA-256 of the linker's program, and of each file that its command names."""
    return {os.path.realpath(path): _digest(path) for path in _named_files(linker)}


def stamps(linker: Linker) -> dict[str, tuple[int, ...]]:
    """Stamp the linker's files. This is cheap, and notices even a file that was restored."""
    found: dict[str, tuple[int, ...]] = {}
    for path in _named_files(linker):
        with suppress(OSError):
            status = os.stat(path)
            found[path] = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return found


def _named_files(linker: Linker) -> list[str]:
    return [word for word in linker.words if os.path.isabs(word) and os.path.isfile(word)]


def _digest(path: str) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def marks_in(output: bytes) -> list[str]:
    """Find the names that linkers left in an output. It may be damaged, so it is not parsed."""
    return [mark.decode() for pattern in _MARKS for mark in pattern.findall(output)[-1:]]


def tool_versions(compiler: Compiler | None) -> dict[str, str]:
    tools = {"linkspec": __version__}
    if compiler is None:
        return tools
    tools["compiler"] = compiler.version
    question = ["-E", "-dM", "-include", "features.h", "-xc", os.devnull]
    macros = run_compiler([*compiler.argv, *question], Path("/")).text
    numbers = [re.search(rf"#define __GLIBC{part}__ (\d+)", macros) for part in ("", "_MINOR")]
    if numbers[0] and numbers[1]:
        tools["libc"] = f"glibc {numbers[0][1]}.{numbers[1][1]}"
    musl = run_process([f"/lib/ld-musl-{compiler.arch_name}.so.1"], Path("/"), seconds=_SECONDS)
    if found := re.search(r"Version (\S+)", musl.text):
        tools["musl"] = found[1]
    return tools
