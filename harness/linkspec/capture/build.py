"""Starts a build so that a shim runs in place of each of its linkers.

Where programs can be intercepted as they start, the build's environment is left alone. Elsewhere a
shim on PATH catches a plain `ld`, and one on COMPILER_PATH catches the links of gcc and clang,
including cross compilers and `-fuse-ld=`. Both miss a linker that is chosen by `-B`, by `--ld-path`
or by its path.
"""

import marshal
import os
import shlex
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from linkspec.capture.redirect import LINKER_NAME, redirect, shim_command
from linkspec.capture.shim import LINKER_FILE, RECORDS, STARTS, VARIABLE, is_mold_run
from linkspec.capture.shim_search import FOR_DRIVERS, FOR_PATH, MARK
from linkspec.capture.snapshot import CaptureError
from linkspec.capture.supervisor import RunningBuild, supervise
from linkspec.toolchain.store import cache_folder, digest

_ASKED_FOR_BY_DRIVERS = ("ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold")


def start_build(
    command: Sequence[str], folder: Path, linker: Sequence[str] | None, intercepts: bool
) -> AbstractContextManager[RunningBuild]:
    """Start the build. Each of its links leaves a snapshot in `folder`."""
    (folder / RECORDS).mkdir()
    (folder / STARTS).mkdir()
    is_path = "/" in command[0] and LINKER_NAME.fullmatch(os.path.basename(command[0]))
    if is_path and not (intercepts or is_mold_run(command[1:])):
        if not os.access(command[0], os.X_OK):
            raise CaptureError(f"cannot run {command[0]}: there is no such program")
        linker, command = linker or [os.path.abspath(command[0])], ["ld", *command[1:]]
    environment = dict(os.environ)
    if linker:
        (folder / LINKER_FILE).write_bytes(marshal.dumps(list(linker)))
    # With `--linker`, the one that the build asks for need not be installed, so it needs a shim.
    if linker or not intercepts:
        environment |= _shims_on_path(folder, with_ld=bool(linker))
    return supervise(
        command, environment, folder, partial(redirect, folder) if intercepts else None
    )


def _shims_on_path(folder: Path, with_ld: bool) -> dict[str, str]:
    installed = _installed_linkers()
    for_drivers = {*_ASKED_FOR_BY_DRIVERS, *(name for name in installed if name.startswith("ld."))}
    for_path = {*installed, "ld"} if with_ld else installed
    names = {FOR_PATH: sorted(for_path), FOR_DRIVERS: sorted(for_drivers)}
    # `configure` may record a shim's path, so shims are kept after the run. Outside an audit they
    # only call the real linker.
    try:
        shims = _write_shims(cache_folder().absolute(), names)
    except OSError:
        shims = _write_shims(folder, names)
    environment = {VARIABLE: str(folder)}
    for variable, kind in (("PATH", FOR_PATH), ("COMPILER_PATH", FOR_DRIVERS)):
        before = os.environ.get(variable, os.defpath if kind == FOR_PATH else "")
        environment[variable] = ":".join(filter(None, (str(shims / kind), before)))
    return environment


def _installed_linkers() -> list[str]:
    """List the linkers on PATH. A shim for any other would make it look installed to the build."""
    folders = (Path(folder) for folder in os.get_exec_path() if os.access(folder, os.R_OK))
    paths = (path for folder in folders if folder.is_dir() for path in folder.iterdir())
    return sorted(
        {p.name for p in paths if LINKER_NAME.fullmatch(p.name) and os.access(p, os.X_OK)}
    )


def _write_shims(parent: Path, names: dict[str, list[str]]) -> Path:
    python = shim_command("main")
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
