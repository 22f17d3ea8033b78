"""Compiling warden.c, once for each machine. Grading needs a C compiler in any case."""

import platform
import shutil
from pathlib import Path

from linkspec.confine.errors import ConfinementError
from linkspec.toolchain import store
from linkspec.toolchain.process import run_process

_HERE = Path(__file__).parent


def make_warden(path: Path) -> None:
    sources = [source.read_text() for source in sorted(_HERE.glob("warden*.[ch]"))]
    key = store.digest("warden", sources, platform.machine(), platform.libc_ver())
    if program := store.fetch(key):
        path.write_bytes(program)
    else:
        compiler = shutil.which("gcc") or "cc"
        command = [compiler, "-O1", "-o", str(path), str(_HERE / "warden.c")]
        done = run_process(command, path.parent, seconds=120)
        if done.status != 0:
            raise ConfinementError(
                f"confinement needs a C compiler, and {compiler} {done.ending}\n{done.text}".strip()
            )
        store.keep(key, path.read_bytes())
    path.chmod(0o755)
