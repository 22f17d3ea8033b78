"""Making a case's links with one linker."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch import ARCHES
from linkmodel.formats.elf.abi import ELF_MAGIC
from linkspec.grade.exercise import TABLE_FACTS, Exercise, lay_files
from linkspec.grade.readable import readable, without_tables
from linkspec.grade.startup import link_with_startup
from linkspec.results import Finding
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import Link, make_links
from linkspec.toolchain.process import Finished
from linkspec.toolchain.steps import Step, make_archive


class Linked(NamedTuple):
    links: dict[str, Link]
    findings: list[Finding]
    """The faults that were found before the outputs could be audited."""
    written: dict[str, bytes]
    """The linker's own outputs, as it wrote them."""


@dataclass(frozen=True, kw_only=True)
class _Caller(Linker):
    """A linker that calls `inner`, except for the outputs that the case already provides."""

    inner: Linker
    exercise: Exercise
    final_linker: Linker | None
    findings: list[Finding] = field(default_factory=list)

    def link(self, arguments: Sequence[str], folder: Path) -> Finished:
        output = arguments[1]
        if output in self.exercise.given:
            (folder / output).write_bytes(self.exercise.files[output])
            return Finished(0, None, b"", b"")
        if self.final_linker is None:
            return self.inner.link(arguments, folder)
        return link_with_startup(
            self.exercise, self.inner, self.final_linker, folder, self.findings
        )


def link_exercise(
    exercise: Exercise, linker: Linker, folder: Path, final_linker: Linker | None = None
) -> Linked:
    """Make an exercise's links, and prepare the outputs for the audit.

    `final_linker` adds gcc's start-up code afterwards. Without one, that code is among the inputs
    of `linker`."""

    def archive(step: Step, folder: Path) -> None:
        if step.output not in exercise.files:
            make_archive(step, folder)

    lay_files(exercise.files, folder)
    for parent in {os.path.dirname(step.output) for step in exercise.build.steps} - {""}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    caller = _Caller(linker.name, (), inner=linker, exercise=exercise, final_linker=final_linker)
    links = make_links(replace(exercise.build, folder=folder), caller, archive)
    outputs = {name: link.output for name, link in links.items() if link.output is not None}
    for name, data in outputs.items():
        if data.startswith(ELF_MAGIC):
            output = readable(data, ARCHES[exercise.build.cpu], caller.findings)
            if exercise.ignored.issuperset(TABLE_FACTS.values()):
                output = without_tables(output)
            (folder / name).write_bytes(output)
            links[name] = replace(links[name], output=output)
    written = {name: data for name, data in outputs.items() if name not in exercise.given}
    return Linked(links, caller.findings, written)
