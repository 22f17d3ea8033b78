"""Chooses a sandbox mechanism by trying each, and holds what the sandboxes of one run share."""

import contextlib
import fcntl
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from linkspec.sandbox import landlock
from linkspec.sandbox.config import SandboxConfig, make_config, make_supervisor
from linkspec.sandbox.errors import ConfinementError
from linkspec.sandbox.files import remove_folder
from linkspec.sandbox.limits import Limits
from linkspec.sandbox.policy import base_view, is_system_program
from linkspec.sandbox.sandbox import open_sandbox
from linkspec.sandbox.users import sandbox_user
from linkspec.sandbox.view import View
from linkspec.shipped import CORPUS, SPECS
from linkspec.toolchain.store import cache_folder, digest

MECHANISMS = ("bubblewrap", "landlock", "none")

_DESCRIPTIONS = {
    "bubblewrap": "Submissions are confined with bubblewrap.",
    "landlock": "Submissions are confined with Landlock and resource limits.",
    "none": "Submissions are NOT confined: they have resource limits and all of your rights.",
}
Value = TypeVar("Value")


@dataclass(frozen=True)
class Confinement:
    mechanism: str
    scratch: Path
    private: tuple[Path, ...]
    """Paths that are hidden even if they lie within a folder that a sandbox can see."""
    rejections: tuple[str, ...] = ()
    """Why each preferred mechanism could not be used."""

    @property
    def description(self) -> str:
        return " ".join((_DESCRIPTIONS[self.mechanism], *self.rejections))

    @property
    def gaps(self) -> tuple[str, ...]:
        """Sentences that tell the instructor what this mechanism does not prevent."""
        if self.mechanism == "none":
            return ("A submission can read and change whatever you can, and run any linker.",)
        return landlock.gaps(bool(sandbox_user())) if self.mechanism == "landlock" else ()

    def once(self, key: object, make: Callable[[], Value]) -> Value:
        """Return the result of `make`, which only the first process of the run to ask computes."""
        with (self.scratch / f"made-{digest(key)}").open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            if not (data := file.read()):
                file.write(data := pickle.dumps(make()))
        value: Value = pickle.loads(data)
        return value

    def whole_view(self, extra: View) -> View:
        """Return all that a sandbox sees: the base view and `extra`, without the private paths."""
        return self.once("base", base_view) + extra + View(hidden=self.private)

    def config(self, extra: View) -> SandboxConfig:
        def make() -> SandboxConfig:
            return make_config(self.mechanism, self.scratch, self.whole_view(extra))

        return self.once((self.mechanism, extra.key), make)

    def plain_config(self) -> SandboxConfig:
        return self.config(View())


@contextlib.contextmanager
def open_confinement(
    private: Iterable[Path] = (), mechanism: str | None = None
) -> Iterator[Confinement]:
    """Set up confinement. By default use the best mechanism that works here, but never `none`."""
    if mechanism not in (None, *MECHANISMS):
        raise ConfinementError(f"`{mechanism}` is not one of {', '.join(MECHANISMS)}")
    scratch = Path(tempfile.mkdtemp(prefix="linkspec-confine-")).resolve()
    try:
        make_supervisor(scratch)
        theirs = (path.absolute() for path in private if not is_system_program(path))
        hidden = (*theirs, SPECS, CORPUS, cache_folder().absolute(), scratch)
        yield _first_that_works([mechanism] if mechanism else MECHANISMS[:2], scratch, hidden)
    finally:
        remove_folder(scratch)


def _first_that_works(
    mechanisms: Iterable[str], scratch: Path, private: tuple[Path, ...]
) -> Confinement:
    reasons: list[str] = []
    for mechanism in mechanisms:
        confinement = Confinement(mechanism, scratch, private, tuple(reasons))
        try:
            command = ["/bin/sh", "-c", "echo works > probe && cat probe"]
            with open_sandbox(confinement.plain_config(), command, Limits(seconds=60)) as sandbox:
                ran = sandbox.run()
            if ran.stdout == b"works\n":
                return confinement
            reason = f"a shell {ran.ending} {ran.text}".strip()
        except (ConfinementError, OSError) as error:
            reason = str(error)
        reasons.append(f"{mechanism} does not work here ({reason}).")
    raise ConfinementError(
        f"submissions cannot be confined: {' '.join(reasons)} Install bubblewrap (Debian package: "
        "bubblewrap), or pass `--confinement none` if you trust them as you do your own programs."
    )
