"""The order of the chapters of `explain`, and the parts of them that all formats share."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic

from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import LinkError, LinkFailed, Unsupported
from linkspec.backends.auditor import Audit, Plan
from linkspec.backends.backend import Examination, backend_of
from linkspec.explain.layout import Lines, command, paragraph, prose, quoted, table
from linkspec.explain.stages import tell_stages
from linkspec.rules import RULES
from linkspec.run.trace import Snapshot, Trace
from linkspec.toolchain.build import Build
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.steps import Step

ABOUT_RELOCATIONS = "The linker then applied the relocations. This is where each one leads:"


@dataclass(frozen=True)
class Chapters(Generic[Plan, Audit]):
    """The texts and functions with which one format fills in the chapters."""

    about_objects: str
    tell_object: Callable[[str, bytes], Lines]
    tell_additions: Callable[[Examination[Plan, Audit], Step], Lines]
    """Explains the arguments that linkspec added to the spec's own."""
    tell_plan: Callable[[Examination[Plan, Audit], str], Lines]
    tell_output: Callable[[Examination[Plan, Audit], str], Lines]
    """For an output that was audited."""
    tell_run: Callable[[Examination[Plan, Audit], Trace], Lines]
    about_archives: str = ""

    def tell(self, found: Examination[Plan, Audit], linker: Linker) -> Iterator[tuple[str, Lines]]:
        """Each chapter with its title. The steps after a failed link are left out."""
        yield "Preprocess, compile, assemble", tell_stages(found.build)
        yield "Inside the objects", self._tell_objects(found.build)
        for step in found.build.steps:
            if step.is_archive:
                words = backend_of(found.spec.format).archive_command(step)
                about = paragraph(self.about_archives) if self.about_archives else []
                yield f"Archive {step.output}", iter([*_tell_command(step, words), *about])
            elif step.output in found.links:
                yield f"Link {step.output}", self._tell_link(found, step, linker)
            else:
                break
        if found.trace:
            yield "Load and run", _until_unreadable(self.tell_run(found, found.trace))

    def _tell_objects(self, build: Build) -> Lines:
        yield from paragraph(self.about_objects)
        for name in (c.object for c in build.compilations if c.object in build.own_files):
            yield from ("", name)
            try:
                yield from self.tell_object(name, (build.folder / name).read_bytes())
            except (FormatError, Unsupported) as error:
                yield f"  {error}"

    def _tell_link(self, found: Examination[Plan, Audit], step: Step, linker: Linker) -> Lines:
        name, prediction = step.output, found.predictions.get(step.output)
        yield from _tell_command(step, linker.command(step.arguments))
        yield from self.tell_additions(found, step)
        if prediction is None:
            yield from paragraph("This link was not examined, as an earlier one went wrong.")
        elif isinstance(prediction, Unsupported):
            text = f"This link cannot be explained, as it is beyond the model: {prediction}."
            yield from paragraph(text)
        else:
            if not isinstance(prediction, LinkFailed):
                yield from self.tell_plan(found, name)
                permitted = prediction.permitted_errors
                yield from _tell_errors("A linker may refuse this link:", permitted)
            yield from _tell_errors("This link must fail:", prediction.errors)
        if (finished := found.links[name].finished).status != 0 or finished.text:
            said = finished.text.replace(f"{found.build.folder}/", "")
            yield from paragraph(f"The linker {finished.ending}" + (", saying:" if said else "."))
            yield from quoted(said, 12)
        if name in found.audits:
            yield from _until_unreadable(self.tell_output(found, name))


def _until_unreadable(lines: Lines) -> Lines:
    """A faulty linker's output is explained as far as its tables can be read."""
    try:
        yield from lines
    except FormatError as error:
        yield from paragraph(f"The output cannot be read as a loader would read it: {error}.")


def _tell_command(step: Step, words: Sequence[str]) -> Lines:
    yield ""
    if folder := os.path.dirname(step.output):
        yield from command(["mkdir", "-p", folder])
    yield from command(words)


def _tell_errors(lead: str, errors: Sequence[LinkError]) -> Lines:
    if errors:
        yield from paragraph(lead)
    for error in errors[:12]:
        yield from ("", *prose(f"{error.kind}: {error.message}", "  "))
        yield from prose(f"rule {error.rule}: {RULES[error.rule].says}", " " * 6)


class ResolutionList:
    """The list of global names, each with its definition. A rule is spelled out only once."""

    HEADING = "Each global symbol is resolved to one definition:"

    def __init__(self) -> None:
        self._told: set[str] = set()

    def tell(self, name: str, winner: str, losers: Sequence[str], rule: str) -> Lines:
        yield from ("", f"  {name} -> {winner}")
        if losers:
            yield from prose(f"not {', nor '.join(losers)}", " " * 6)
        says = "as above." if rule in self._told else RULES[rule].says
        yield from prose(f"rule {rule}: {says}", " " * 6)
        self._told.add(rule)

    def tell_error(self, name: str) -> Lines:
        yield from ("", f"  {name} -> an error, see below")


def tell_slots(trace: Trace, about_lazy_binding: str) -> Lines:
    """Shows how the slots of a Mach-O or PE program change during its run."""
    if first := _slot_table(trace.start):
        yield from (*paragraph("The slots when the program starts:"), *first)
    visits = [
        (number, module, slot.name, slot.holds, after)
        for number, (module, slot, after) in enumerate(trace.visits, 1)
    ]
    yield from table(("visit", "module", "for", "before", "after"), visits, about_lazy_binding)
    yield from tell_changes(trace, _slot_table)


def _slot_table(snapshot: Snapshot | None) -> list[str]:
    tables = (snapshot or {}).items()
    rows = [(module, hex(s.offset), s.name, s.holds) for module, got in tables for s in got.slots]
    return table(("module", "slot", "for", "holds"), rows)


def tell_changes(trace: Trace, table_of: Callable[[Snapshot | None], list[str]]) -> Lines:
    """The slots at each moment and at the end, where they differ from those last shown."""
    last = table_of(trace.start)
    later = [(f"At `{moment}`", snapshot) for moment, snapshot in trace.moments.items()]
    for time, snapshot in [*later, ("At the end", trace.end)]:
        if (now := table_of(snapshot)) and now != last:
            yield from (*paragraph(f"{time}:"), *now)
            last = now


def tell_ending(trace: Trace, build: Build) -> Lines:
    for stream, data in (("standard output", trace.stdout), ("standard error", trace.stderr)):
        if data:
            text = data.decode(errors="replace").replace(str(build.folder), ".")
            yield from paragraph(f"On {stream}:")
            yield from quoted(text, 20)
    if trace.abstained:
        yield from paragraph(f"How the program ends is not known: {trace.ending}.")
    else:
        cause = f": {trace.cause}" if trace.cause else ""
        yield from paragraph(f"The program {trace.ending}{cause}.")
