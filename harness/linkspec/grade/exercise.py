"""A case made ready once for a whole class, and the judging of one linker on it.

Nothing is probed, since a submission could answer a probe one way and link another. Instead its
links are judged under each sound dialect, and it passes if one of them fits.
"""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from linkmodel.formats.elf.abi import ELF_MAGIC, ET
from linkmodel.formats.elf.elf_class import read_header, with_header
from linkmodel.formats.errors import FormatError
from linkmodel.link.variance.dialect import Dialect, pinned
from linkspec.backends.elf.backend import BACKEND, Prediction
from linkspec.grade.outcome import CaseOutcome, Status
from linkspec.judge.dialects import CandidateDialect, choose_dialect
from linkspec.judge.examine import CaseJudgement, conclude, examine
from linkspec.results import CODES, Code, Finding, Judgement, Verdict
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import Link, make_links
from linkspec.toolchain.process import Finished
from linkspec.toolchain.store import digest, digest_bytes

TABLE_FACTS = {"sections": "table.sections", "symbols": "table.symbols"}
"""The stated facts that only an output's own tables can show, with their rules."""
_RULE_OF_MISSING_TABLE = {
    Code.NO_SECTION_HEADERS: TABLE_FACTS["sections"],
    Code.NO_SYMBOL_TABLE: TABLE_FACTS["symbols"],
}

Requirements = frozenset[tuple[str, str]]
"""What cases ask of a linker. Each is the key of a heading in the handout, and an item under it."""


@dataclass(frozen=True)
class Exercise:
    spec: Spec
    build: Build
    """Its folder holds `files`. Its steps leave out the archives that are among them."""
    files: Mapping[str, bytes]
    """All that a submission sees: no source, and nothing that names the case."""
    given: frozenset[str]
    """The outputs among `files`."""
    ignored: frozenset[str]
    dialects: tuple[Mapping[str, str], ...] = ()
    """The sound dialects that differ in how they link it."""
    requirements: Requirements = frozenset()
    predictions: dict[int, dict[str, Prediction]] = field(default_factory=dict, compare=False)
    """By position in `dialects`. Each worker fills its own, once."""

    @property
    def must_fail(self) -> bool:
        outcomes = (self.spec.expect, *(branch.expect for branch in self.spec.when))
        return any(facts.error for expect in outcomes for facts in expect.values())

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all in the case that an outcome depends on."""
        return digest(
            self.spec.model_dump(mode="json", exclude={"sources"}, warnings=False),
            {name: digest_bytes(data) for name, data in self.files.items()},
            [step.arguments for step in self.build.steps],
            sorted(self.ignored),
            self.dialects,
        )

    def predicted(self, number: int) -> dict[str, Prediction]:
        """Up to the submission's first link. Later ones may read what that one wrote."""
        if number not in self.predictions:
            plans = self.predictions[number] = {}
            dialect = pinned(self.dialects[number])
            for step in (step for step in self.build.steps if not step.is_archive):
                plans[step.output] = BACKEND.predict(step, self.build, dialect)
                if step.output not in self.given:
                    break
        return self.predictions[number]


@dataclass(frozen=True, kw_only=True)
class _ExceptGiven(Linker):
    """It calls `inner` only for the outputs that the case does not give."""

    inner: Linker
    exercise: Exercise

    def link(self, arguments: Sequence[str], folder: Path) -> Finished:
        output = arguments[1]
        if output not in self.exercise.given:
            return self.inner.link(arguments, folder)
        (folder / output).write_bytes(self.exercise.files[output])
        return Finished(0, None, b"", b"")


def lay_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        if "/" in name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def link_exercise(exercise: Exercise, linker: Linker, folder: Path) -> dict[str, Link]:
    lay_files(exercise.files, folder)
    for parent in {os.path.dirname(step.output) for step in exercise.build.steps} - {""}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    caller = _ExceptGiven(linker.name, (), inner=linker, exercise=exercise)
    links = make_links(replace(exercise.build, folder=folder), caller)
    if exercise.ignored.issuperset(TABLE_FACTS.values()):
        return {name: _without_tables(link, folder) for name, link in links.items()}
    return links


def _without_tables(link: Link, folder: Path) -> Link:
    """Drop the section headers, so that garbage in them costs no points."""
    if link.output is None or not link.output.startswith(ELF_MAGIC):
        return link
    try:
        header = read_header(link.step.output, link.output)
    except FormatError:
        return link
    if header.type == ET.REL:
        return link
    output = with_header(link.output, shoff=0, shnum=0, shstrndx=0)
    (folder / link.step.output).write_bytes(output)
    return replace(link, output=output)


def judge_linker(exercise: Exercise, linker: Linker, scratch: Path) -> CaseOutcome:
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as name:
        links = link_exercise(exercise, linker, Path(name))
        build = replace(exercise.build, folder=Path(name))

        def judge_under(dialect: CandidateDialect) -> CaseJudgement:
            spec = exercise.spec.under(dialect)
            assert spec, "qualifying has shown that the spec speaks of every dialect"
            predicted = exercise.predicted(candidates.index(dialect))
            return judge_exercise(exercise, spec, build, links, dialect, predicted)

        candidates = [CandidateDialect(answers.get, {}) for answers in exercise.dialects]
        outcome = outcome_of(choose_dialect(candidates, judge_under))
    outputs = (link.output for link in links.values() if link.output is not None)
    return replace(outcome, wrote_no_elf=not all(data.startswith(ELF_MAGIC) for data in outputs))


def judge_exercise(
    exercise: Exercise,
    spec: Spec,
    build: Build,
    links: Mapping[str, Link],
    dialect: Dialect,
    predicted: Mapping[str, Prediction] | None = None,
) -> CaseJudgement:
    """A submission is called only for the case's own links, so there are no control links."""
    found = examine(
        spec,
        build,
        links,
        dialect,
        native=False,
        predicted=predicted,
        counts=lambda finding: finding.rule not in exercise.ignored,
    )
    # The rubric has asked for these tables, so an output that lacks one is at fault.
    for reason in found.seen.reasons:
        if rule := _RULE_OF_MISSING_TABLE.get(reason.code):
            found.seen.findings.append(Finding(rule, reason.message))
    return conclude(found)


def outcome_of(judgement: Judgement) -> CaseOutcome:
    """The spec has passed on the model, so a finding is the linker's, and anything else is ours.

    What the audit leaves unchecked is named. It costs no points, as every stated fact holds."""
    verdict = judgement.verdict
    if verdict is Verdict.FAIL:
        return CaseOutcome(Status.FAIL, judgement.findings)
    why = [str(reason) for reason in judgement.reasons if reason.code in CODES.get(verdict, ())]
    why += (finding.message for finding in judgement.findings)
    is_earned = verdict in (Verdict.PASS, Verdict.PARTIAL)
    return CaseOutcome(Status.PASS if is_earned else Status.UNGRADED, reason="; ".join(why))
