"""Runs a submission as a `Linker`. It links copies of the inputs in a sandbox."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from linkspec.sandbox import bubblewrap
from linkspec.sandbox.errors import ConfinementError
from linkspec.sandbox.files import TooBig, copy_folder, opened, read_file
from linkspec.sandbox.install import Program
from linkspec.sandbox.limits import Limits, Ran
from linkspec.sandbox.sandbox import open_sandbox
from linkspec.toolchain.linker import Linker


@dataclass(frozen=True)
class ConfinedLinker(Linker):
    """A submission as a linker. `words` is the template of its arguments, without the program."""

    program: Program = field(kw_only=True)
    limits: Limits = field(default=Limits(), kw_only=True)
    output_name: str = field(default="{output}", kw_only=True)
    """The file that it writes. `{output}` is the requested name, and `{stem}` is that name without
    its suffix."""

    def link(self, arguments: Sequence[str], folder: Path) -> Ran:
        """Link in a sandbox that has a copy of `folder`. Paths in `arguments` are relative to
        it."""
        words, output = list(arguments), "a.out"
        if "-o" in words:
            at = words.index("-o")
            output = words[at + 1]
            if not re.search("{output}|{stem}", self.output_name + " ".join(self.words)):
                del words[at : at + 2]  # It writes a fixed name, and knows no such option.
        landing = self.output_name.replace("{stem}", os.path.splitext(output)[0])
        command = [*self.program.command, *self.command(words)]
        most = self.limits.disk_mb << 20
        with (
            open_sandbox(self.program.config, command, self.limits) as sandbox,
            opened(folder.resolve()) as ours,
        ):
            try:
                copy_folder(ours, sandbox.folder, most, sandbox.owner)
            except TooBig:
                raise ConfinementError(
                    "the inputs alone are over the disk limit; raise `limits.disk_mb`"
                ) from None
            ran = sandbox.run()
            for name in arguments:
                if _was_changed(name, ours, sandbox.folder) and read_file(ours, name, most):
                    (folder / name).write_bytes(read_file(sandbox.folder, name, most) or b"")
            made = read_file(sandbox.folder, landing.replace("{output}", output), most)
        if made is not None and ran.status == 0:
            (folder / output).write_bytes(made)
        return replace(ran, stdout=self._tidy(ran.stdout), stderr=self._tidy(ran.stderr))

    def _tidy(self, said: bytes) -> bytes:
        """Replace our temporary paths in its messages, so that they are the same on every run."""
        scratch = re.escape(os.fsencode(self.program.config.scratch))
        said = re.sub(scratch + rb"/submission-\w+", os.fsencode(bubblewrap.SUBMISSION), said)
        return re.sub(scratch + rb"/sandbox-\w+", os.fsencode(bubblewrap.ROOT), said)


def _was_changed(name: str, original: int, copy: int) -> bool:
    """Whether the submission changed an input. Each copy started with its original's mtime."""

    def stamp(folder: int) -> tuple[int, int] | None:
        try:
            status = os.lstat(name, dir_fd=folder)
        except OSError:
            return None
        return status.st_size, status.st_mtime_ns

    return stamp(original) != stamp(copy)
