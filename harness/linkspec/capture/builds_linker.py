"""Calling a build's linker again, for a probe, a control link or a repeat."""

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
    """Where its path led then. A build may reach it by a symbolic link that does not last."""

    def link(self, arguments: Sequence[str], folder: Path) -> Finished:
        path, *rest = self.words
        if self.program in ("", os.path.realpath(path)):
            finished = super().link(arguments, folder)
            if self.program in ("", os.path.realpath(path)):
                return finished
        with tempfile.TemporaryDirectory(prefix="linkspec-") as place:
            alias = Path(place, os.path.basename(path))  # lld goes by the name it is called by.
            alias.symlink_to(self.program)
            return Linker(self.name, (str(alias), *rest), self.seconds).link(arguments, folder)
