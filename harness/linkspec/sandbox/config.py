"""Prepares what all sandboxes of a run share, so that a link only has to start a process.

That is the compiled supervisor, and a view translated into mounts or Landlock rules.
"""

import os
import platform
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from linkspec.sandbox import bubblewrap, landlock
from linkspec.sandbox.errors import ConfinementError
from linkspec.sandbox.limits import Limits
from linkspec.sandbox.policy import SYSTEM_PATH
from linkspec.sandbox.view import View
from linkspec.toolchain import store
from linkspec.toolchain.process import run_process

_VARIABLES = {
    "LC_ALL": "C",
    "PYTHONDONTWRITEBYTECODE": "1",
    # This makes the order of Python's sets, and so a submission's mark, the same on every run.
    "PYTHONHASHSEED": "0",
    # The leak check needs ptrace, and a leak is no fault in a linker.
    "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0",
}
SUPERVISOR_NAME = "supervisor"
CHMOD_NAME = "chmod.so"
SOURCES = Path(__file__).parent

_RECIPES = {
    SUPERVISOR_NAME: ("supervisor.c", "supervisor_i386.c"),
    CHMOD_NAME: ("supervisor_chmod.c", "-shared", "-fPIC"),
}


@dataclass(frozen=True)
class SandboxConfig:
    mechanism: str
    scratch: Path
    variables: tuple[tuple[str, str], ...]
    image: Path | None = None
    mounts: tuple[str, ...] = ()
    grants: tuple[str, ...] = ()
    submission: Path | None = None

    def showing(self, submission: Path) -> "SandboxConfig":
        """Return a copy in which the sandbox can also read this submission."""
        grants = (*self.grants, f"r{submission}") if self.mechanism == "landlock" else ()
        return replace(self, submission=submission, grants=grants)

    def place_of(self, name: str) -> str:
        """Return the path, within the sandbox, of one of the submission's files."""
        assert self.submission
        return str((bubblewrap.SUBMISSION if self.image else self.submission) / name)

    def supervisor_command(self, limits: Limits, user: int | None) -> list[str]:
        if not self.image:
            return [str(self.scratch / SUPERVISOR_NAME)]
        size = (limits.disk_mb + 1) << 20
        return bubblewrap.command(self.image, self.mounts, self.submission, size, bool(user))

    def environment(self, root: Path, builds_as_us: bool) -> dict[str, str]:
        variables = {**_VARIABLES, "HOME": str(root), "TMPDIR": str(root), **dict(self.variables)}
        if builds_as_us and self.mechanism == "landlock":
            variables["LD_PRELOAD"] = str(self.scratch / CHMOD_NAME)
        return variables


def make_config(mechanism: str, scratch: Path, view: View) -> SandboxConfig:
    search = [*map(str, view.search), *SYSTEM_PATH.split(":")]
    if mechanism == "none":
        search += [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    variables = (("PATH", ":".join(dict.fromkeys(search))), *view.variables)
    config = SandboxConfig(mechanism, scratch, variables)
    if mechanism == "bubblewrap":
        image = Path(tempfile.mkdtemp(prefix="image-", dir=scratch))
        mounts = bubblewrap.make_image(view, scratch / SUPERVISOR_NAME, image)
        return replace(config, image=image, mounts=mounts)
    if mechanism == "landlock":
        return replace(config, grants=landlock.grants(view + View((scratch / CHMOD_NAME,))))
    return config


def make_supervisor(folder: Path) -> None:
    """Compile the supervisor and its preload library into `folder`, or take them from the cache."""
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
