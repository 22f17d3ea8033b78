"""Control links for one link: its options tried on a trivial object, and a repeat with one change.

Only the exit status and the output are used, since the wording of a linker's errors is free.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from linkmodel.arch.table import Arch
from linkmodel.link.options.command import Command, read_from_disk
from linkspec.backends.auditor import Attempt, Change
from linkspec.backends.elf.trivial_link import Option, for_trivial_link, write_trivial_link
from linkspec.toolchain.process import Finished

_SAMPLE = "sample.ld"


class OptionControl:
    """Asks an ELF linker which of a command's options it takes."""

    def __init__(
        self, link: Callable[[Sequence[str], Path], Finished], arch: Arch, command: Command
    ) -> None:
        self._link, self._arch, self._emulation = link, arch, command.emulation
        options = {typed: for_trivial_link(typed) for typed in command.options}
        self._options = {typed: words for typed, words in options.items() if words is not None}

    def works(self, *words: str, script: str = "") -> bool:
        """Whether the linker does not refuse a trivial link with these arguments.

        A crash counts as working, so that it is never excused as an unknown option."""
        with tempfile.TemporaryDirectory(prefix="linkspec-control-") as name:
            arguments = write_trivial_link(self._arch, Path(name))
            if script:
                Path(name, _SAMPLE).write_text(script)
                arguments += ["-T", _SAMPLE]
            if not self._link([*arguments, *words], Path(name)).status:
                return True
        # GNU ld links for another CPU than its own only if it is told to.
        if self._emulation is None or any(word.startswith("-m") for word in words):
            return False
        return self.works("-m", self._emulation, *words, script=script)

    def refused_options(self) -> list[str]:
        """The options that the linker refuses, alone or together with the earlier ones.

        The list is empty if the linker fails even with no options."""
        everything = [word for words in self._options.values() for word in words]
        if self.works(*everything) or not self.works():
            return []
        taken: list[str] = []
        refused = []
        for typed, words in self._options.items():
            if self.works(*taken, *words):
                taken += words
            else:
                refused.append(" ".join(typed))
        return refused

    def takes_each(self) -> bool:
        return all(self.works(*words) for words in self._options.values())

    def ignored_options(self) -> list[Option]:
        """The `-z` keywords that the linker does not know, and ignores with only a warning."""
        keywords = [typed for typed in self._options if typed[0].startswith("-z")]
        if not keywords or not self.works("--fatal-warnings"):
            return []
        return [typed for typed in keywords if not self.works("--fatal-warnings", *typed)]


@contextmanager
def repeat(attempt: Attempt, plan: Any, change: Change) -> Iterator[tuple[Attempt, Any] | None]:
    """Make the link again, with one change, from a copy of its inputs.

    Yields the new attempt and its plan, or None if the control link cannot be made."""
    linker = attempt.linker
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as folder:
        copy = linker and attempt.auditor.copy_link(attempt.request, plan, change, Path(folder))
        if not (linker and copy):
            yield None
            return
        finished = linker.link(copy.request.arguments, copy.request.directory)
        # The change may have added an option, and a linker is free to lack that.
        control = OptionControl(linker.link, copy.plan.arch, copy.plan.command)
        if finished.status and (control.refused_options() or not control.works(*copy.added)):
            yield None
            return
        output = read_from_disk(copy.output) if finished.status == 0 else None
        yield Attempt(attempt.auditor, copy.request, finished, output, root=folder), copy.plan
