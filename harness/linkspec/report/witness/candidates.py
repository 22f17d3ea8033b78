"""Collects the witnesses that may show a case's findings, the most direct first.

They are only candidates. `report.verify` tries them on the faulty linker and on correct ones.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.plan import Plan
from linkmodel.link.variance.dialect import CHOICES, pinned
from linkspec.backends.backend import Examination
from linkspec.report.witness.contents import content_witnesses
from linkspec.report.witness.frames import frame_witnesses
from linkspec.report.witness.headers import header_witnesses
from linkspec.report.witness.kinds import Ending, FileWitness, LinkWitness
from linkspec.report.witness.lto import lto_witnesses
from linkspec.report.witness.notes import note_witnesses
from linkspec.report.witness.records import record_witnesses
from linkspec.report.witness.scope import Scope
from linkspec.report.witness.sites import site_witnesses
from linkspec.report.witness.stated import stated_witnesses
from linkspec.report.witness.symbols import symbol_witnesses
from linkspec.results import Finding
from linkspec.toolchain.links import Link

_GENERATORS = (
    *(header_witnesses, note_witnesses, site_witnesses, record_witnesses),
    *(frame_witnesses, symbol_witnesses, content_witnesses),
)
_STRIPPING = ("s", "strip-all", "x", "discard-all")
_MOST_FINDINGS, _MOST_WITNESSES = 4, 40
_RUN_FACTS = ("run", "run.exit", "run.signal", "run.stdout")
_SPEAKER = re.compile(r"^\S+: ")


class Candidates(NamedTuple):
    output: str
    """The output of the faulty link."""
    witnesses: Sequence[FileWitness | LinkWitness]
    runs_wrongly: bool
    may_refuse: bool
    """A correct linker may refuse the link, in this dialect or in another."""
    stripping: tuple[str, ...]
    """The link's options that remove the symbols by which the witnesses find their places."""


def candidates(
    found: Examination[Any, Any], findings: Sequence[Finding], dialect: Mapping[str, str]
) -> Candidates:
    output = _output_of(found, findings[0])
    link, plan = found.links[output], found.predictions[output]
    witnesses: list[FileWitness | LinkWitness] = [*_endings(found, link, findings)]
    own = [each for each in findings if _output_of(found, each) == output]
    own = [each for each in own if not (each.fact or "").startswith("run")]
    stripping: tuple[str, ...] = ()
    if not witnesses and not isinstance(plan, Plan):
        witnesses += (w for each in own for w in lto_witnesses(found.build, link.step, each))
    elif not witnesses and isinstance(plan, Plan) and not plan.command.is_flat:
        if not findings[0].rule.startswith("table."):
            stripping = tuple(each.typed for each in plan.command.given if each.name in _STRIPPING)
        about = (
            w for finding in own[:_MOST_FINDINGS] for w in _about(found, plan, finding, output)
        )
        witnesses += list({witness.says: witness for witness in about}.values())[:_MOST_WITNESSES]
    may_refuse = _may_refuse(found, link, dialect)
    if may_refuse and witnesses == [LinkWitness(Ending.LINKS)]:
        witnesses.append(LinkWitness(Ending.AVOIDS, _error_message(link)))
    runs_wrongly = any(finding.fact in _RUN_FACTS for finding in findings)
    return Candidates(output, witnesses, runs_wrongly, may_refuse, stripping)


def _output_of(found: Examination[Any, Any], finding: Finding) -> str:
    """The output that a finding is about. By default it is the last one that was examined."""
    for name in found.predictions:
        if finding.subject.startswith(f"{name}: ") or (finding.fact or "").startswith(f"{name}."):
            return name
    return list(found.predictions)[-1]


def _endings(
    found: Examination[Any, Any], link: Link, findings: Sequence[Finding]
) -> Iterator[LinkWitness]:
    facts = found.spec.expect.get(link.step.output)
    error = facts.error if facts else None
    if link.finished.status is None:
        yield LinkWitness(Ending.IS_CLEAN)
    elif error and error.symbol and findings[0].rule == "link.error-names-symbol":
        yield LinkWitness(Ending.NAMES, error.symbol.partition("@")[0])
    elif link.output is None:
        yield LinkWitness(Ending.LINKS)
    elif error or getattr(found.predictions[link.step.output], "errors", ()):
        yield LinkWitness(Ending.IS_REFUSED)


def _error_message(link: Link) -> str:
    """The linker's first error message, without the program's name."""
    lines = [_SPEAKER.sub("", line) for line in link.finished.text.splitlines() if line.strip()]
    return min(lines, key=lambda line: ("warning" in line, line.endswith(":")), default="")


def _may_refuse(found: Examination[Any, Any], link: Link, dialect: Mapping[str, str]) -> bool:
    others = ({**dialect, c: answer} for c in dialect for answer in CHOICES[c].answers)
    for answers in (dialect, *(each for each in others if each != dialect)):
        plan = found.backend.predict(link.step, found.build, pinned(answers))
        if isinstance(plan, LinkFailed):
            return True
        if not isinstance(plan, Unsupported) and (plan.errors or plan.permitted_errors):
            return True
    return False


def _about(
    found: Examination[Any, Any], plan: Plan, finding: Finding, output: str
) -> Iterator[FileWitness]:
    if finding.fact and output in found.spec.expect:
        yield from stated_witnesses(found.spec.expect[output], finding.fact[len(output) + 1 :])
    scope = Scope(plan, finding, found.build.own_files)

    def distance(witness: FileWitness) -> tuple[bool, int, int]:
        """Witnesses for the finding's rule come first. Among those, a witness comes earlier if the
        finding mentions its subject earlier."""
        mentions = enumerate(map(scope.mention, witness.subjects))
        nearest = min(((n, at) for n, at in mentions if at is not None), default=(0, 0))
        return not finding.rule.startswith(witness.rules), *nearest

    yield from sorted((each for generate in _GENERATORS for each in generate(scope)), key=distance)
