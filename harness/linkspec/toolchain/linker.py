"""The linker under test: finding it from what the user typed, and calling it."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from linkmodel.arch.table import Arch
from linkmodel.link.variance.dialect import Dialect, pinned
from linkspec.toolchain.disk_space import require_disk_space
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.host import gnu_tool
from linkspec.toolchain.process import Finished, run_process

MODEL_NAME = "model"
DEFAULT_SECONDS = 10.0

_GNU_LINKERS = r"(ld\.)?(bfd|gold)|ld"
_PACKAGES = {
    r"(\w+-linux-gnu\w*)-ld(\.\w+)?": r"binutils-\1",
    _GNU_LINKERS: "binutils",
    r"(ld\.)?(lld(-\d+)?|mold)": r"\2",
}


@dataclass(frozen=True)
class Linker:
    name: str
    """The linker as the user typed it."""
    words: tuple[str, ...]
    """Its command, which may contain `{inputs}` and `{output}`."""
    seconds: float = DEFAULT_SECONDS

    def command(self, arguments: Sequence[str]) -> list[str]:
        """Return the whole command line. If `words` has `{output}`, that replaces `-o OUTPUT`."""
        inputs, output = list(arguments), ""
        if any("{output}" in word for word in self.words) and "-o" in inputs:
            at = inputs.index("-o")
            output = inputs[at + 1]
            del inputs[at : at + 2]
        argv = []
        for word in self.words if "{inputs}" in self.words else (*self.words, "{inputs}"):
            argv += inputs if word == "{inputs}" else [word.replace("{output}", output)]
        return argv

    def link(self, arguments: Sequence[str], folder: Path) -> Finished:
        """Run the linker. Raises OSError if the disk is full, so that the linker is not blamed."""
        finished = run_process(self.command(arguments), folder, seconds=self.seconds)
        require_disk_space(folder, said=finished.text if finished.status else "")
        return finished


@dataclass(frozen=True)
class ModelLinker(Linker):
    """The reference linker, called within this process."""

    name: str = MODEL_NAME
    words: tuple[str, ...] = ("ld.linkspec",)
    dialect: Dialect | None = field(default=None, compare=False)

    def link(self, arguments: Sequence[str], folder: Path) -> Finished:
        from linkmodel import ld  # Imported late, because an audit needs only the planner.

        status, stdout, stderr = ld.run(arguments, folder, self.dialect or pinned())
        require_disk_space(folder, said=stderr if status else "")
        streams = (text.encode(errors="surrogateescape") for text in (stdout, stderr))
        return Finished(status, None, next(streams), next(streams))


def find_linker(text: str, seconds: float = DEFAULT_SECONDS, arch: Arch | None = None) -> Linker:
    """Find the linker `text`, which is `model`, a name, a path or a quoted command.

    A GNU linker is built for one CPU, so its plain name means the one for `arch`. Raises
    MissingTool or BuildError."""
    if text == MODEL_NAME:
        return ModelLinker(seconds=seconds)
    try:
        name, *rest = [text] if os.path.isfile(text) else shlex.split(text)
    except ValueError:
        raise BuildError(f"the linker `{text}` is not a command; check its quotes") from None
    if any("{inputs}" in word and word != "{inputs}" for word in rest):
        raise BuildError(f"in the linker `{text}`, {{inputs}} must be a word of its own")
    if arch and (gnu := re.fullmatch(_GNU_LINKERS, name)):
        name = gnu_tool(f"ld.{gnu[2]}" if gnu[2] else name, arch)
    # Prefer `ld.NAME`. Run as plain `lld`, that program only prints which name to use.
    program = (None if "/" in name else shutil.which("ld." + name)) or shutil.which(name)
    if program is None:
        raise _missing(name)
    # The linker will run in a build folder, so paths are made absolute. Symbolic links are not
    # resolved, because lld chooses its mode by the name it is run under.
    rest = [os.path.abspath(word) if _is_own_path(word) else word for word in rest]
    return Linker(text, (os.path.abspath(program), *rest), seconds)


def _is_own_path(word: str) -> bool:
    return os.path.isfile(word) or ("/" in word and os.path.isdir(word))


def _missing(name: str) -> Exception:
    if os.path.isfile(name):
        advice = "is not executable" if "/" in name else f"is not on PATH; did you mean ./{name}?"
        return BuildError(f"the linker {name} {advice}")
    if name.endswith("-ld.gold") and shutil.which(name.removesuffix(".gold")):
        return BuildError(f"there is no {name}: these binutils come without gold")
    for pattern, package in _PACKAGES.items():
        if known := re.fullmatch(pattern, os.path.basename(name)):
            return MissingTool(name, known.expand(package).replace("_", "-"))
    advice = "" if "/" in name else " on PATH; install it, or give its path"
    return BuildError(f"there is no linker called {name}{advice}")
