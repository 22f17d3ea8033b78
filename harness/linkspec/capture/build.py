"""Running a build with shims in front of its linkers.

A shim on PATH catches a bare `ld`. One on COMPILER_PATH catches gcc and clang, with `-fuse-ld=`
and as cross compilers too. `-B`, `--ld-path` and a path within the build pass both by.
"""

import marshal
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import linkspec
from linkspec.capture.shim import LINKER_FILE, RECORDS, VARIABLE
from linkspec.capture.shim_search import FOR_DRIVERS, FOR_PATH, MARK
from linkspec.capture.snapshot import CaptureError
from linkspec.capture.supervisor import RunningBuild, supervise
from linkspec.toolchain.store import cache_folder, digest

_LINKER_NAME = re.compile(r"(?!wasm-)([\w.]+-)*(ld(\.(?!so\b)\w+)?|mold|wild)(-[\d.]+)?")
_ASKED_FOR_BY_DRIVERS = ("ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold")
_START = "import sys; sys.path.append(sys.argv[1]); from linkspec.capture.shim import main"


def start_build(
    command: Sequence[str], folder: Path, linker: Sequence[str] | None
) -> AbstractContextManager[RunningBuild]:
    """Each link leaves a snapshot in the folder."""
    (folder / RECORDS).mkdir()
    if "/" in command[0] and _LINKER_NAME.fullmatch(os.path.basename(command[0])):
        if not os.access(command[0], os.X_OK):
            raise CaptureError(f"cannot run {command[0]}: there is no such program")
        linker, command = linker or [os.path.abspath(command[0])], ["ld", *command[1:]]
    installed = _installed_linkers()
    for_drivers = {*_ASKED_FOR_BY_DRIVERS, *(name for name in installed if name.startswith("ld."))}
    names = {FOR_PATH: installed, FOR_DRIVERS: sorted(for_drivers)}
    if linker:
        (folder / LINKER_FILE).write_bytes(marshal.dumps(list(linker)))
        names[FOR_PATH] = sorted({*installed, "ld"})
    # `configure` may note a shim's path, so shims outlive the run. Unwatched, they only forward.
    try:
        shims = _write_shims(cache_folder().absolute(), names)
    except OSError:
        shims = _write_shims(folder, names)
    environment = {**os.environ, VARIABLE: str(folder)}
    for variable, kind in (("PATH", FOR_PATH), ("COMPILER_PATH", FOR_DRIVERS)):
        before = os.environ.get(variable, os.defpath if kind == FOR_PATH else "")
        environment[variable] = ":".join(filter(None, (str(shims / kind), before)))
    return supervise(command, environment, folder)


def _installed_linkers() -> list[str]:
    """A shim for any other name would make a build believe in a linker that is not there."""
    folders = (Path(folder) for folder in os.get_exec_path() if os.access(folder, os.R_OK))
    paths = (path for folder in folders if folder.is_dir() for path in folder.iterdir())
    return sorted(
        {p.name for p in paths if _LINKER_NAME.fullmatch(p.name) and os.access(p, os.X_OK)}
    )


def _write_shims(parent: Path, names: dict[str, list[str]]) -> Path:
    code = f"{_START}; sys.exit(main(*sys.argv[2:]))"
    python = [sys.executable, "-I", "-S", "-c", code, str(Path(linkspec.__file__).parents[1])]
    script = os.fsencode(f'#!/bin/sh\nexec {shlex.join(python)} "$0" "$@"\n')
    shims = parent / f"{MARK}{digest(python, names)[:16]}"
    for kind, own_names in names.items():
        (shims / kind).mkdir(parents=True, exist_ok=True)
        for path in (shims / kind / name for name in own_names):
            if not (os.access(path, os.X_OK) and path.read_bytes() == script):
                with tempfile.NamedTemporaryFile(dir=shims, delete=False) as draft:
                    draft.write(script)
                os.chmod(draft.name, 0o755)
                os.replace(draft.name, path)
    return shims
