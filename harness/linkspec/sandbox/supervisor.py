"""Compiling the parts that are in C, once for each machine. Grading needs a compiler anyway."""

import platform
import shutil
from pathlib import Path

from linkspec.sandbox.errors import ConfinementError
from linkspec.toolchain import store
from linkspec.toolchain.process import run_process

SUPERVISOR_NAME = "supervisor"
CHMOD_NAME = "chmod.so"
SOURCES = Path(__file__).parent

_RECIPES = {
    SUPERVISOR_NAME: ("supervisor.c",),
    CHMOD_NAME: ("supervisor_chmod.c", "-shared", "-fPIC"),
}


def make_supervisor(folder: Path) -> None:
    texts = [source.read_text() for source in sorted(SOURCES.glob("supervisor*.[ch]"))]
    for name, recipe in _RECIPES.items():
        path = folder / name
        key = store.digest(recipe, texts, platform.machine(), platform.libc_ver())
        if program := store.fetch(key):
            path.write_bytes(program)
        else:
            compiler = shutil.which("gcc") or "cc"
            done = run_process([compiler, "-O1", "-o", str(path), *recipe], SOURCES, seconds=120)
            if done.status != 0:
                problem = f"confinement needs a C compiler, and {compiler} {done.ending}"
                raise ConfinementError(f"{problem}\n{done.text}".strip())
            store.keep(key, path.read_bytes())
        path.chmod(0o755)
