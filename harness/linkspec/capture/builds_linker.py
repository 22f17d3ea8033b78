"""Calls a build's linker again, for a probe, a control link or a repeat of the link."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished


@dataclass(frozen=True)
class BuildsLinker(Linker):
    program: str = ""
    """The linker's real path at the time of the link. The build may have reached it through a
    temporary symbolic link."""

    def link(self, arguments: Sequence[str], folder: Path) -> Finished:
        path, *rest = self.words
        if self.program in ("", os.path.realpath(path)):
            finished = super().link(arguments, folder)
            if self.program in ("", os.path.realpath(path)):
                return finished
        with tempfile.TemporaryDirectory(prefix="linkspec-") as place:
            alias = Path(place, os.path.basename(path))  # lld chooses its mode by its name.
            alias.symlink_to(self.program)
            return Linker(self.name, (str(alias), *rest), self.seconds).link(arguments, folder)
