"""Works out why cases failed, so that failures with the same cause are reported together.

If a link gave an output, the cause is the rule and kind of its finding. If it gave none, the cause
is a feature of the case that no successfully linked case has. Causes affect only the feedback,
never the points.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from linkspec.backends.auditor import REFUSED
from linkspec.grade.exercise import Exercise
from linkspec.grade.outcome import CaseOutcome, Status, Stop
from linkspec.grade.score import LOST, Grade, Mark, total
from linkspec.results import Finding

_STOPPED = (REFUSED, "link.ends-cleanly")
_MOST_FEATURES_TOLD = 3
# A segment that is too short gives one of these findings, depending on what lies at its end.
_OF_SHORT_SEGMENT = {
    ("layout.contents", "cut-short"),
    ("layout.bss", "end"),
    ("layout.bss", "room"),
}


class Diagnosis(NamedTuple):
    causes: tuple[str, ...]
    hint: str = ""


class Cause(NamedTuple):
    name: str
    marks: tuple[Mark, ...]
    """The cases that have this cause. The student is told to start with the first."""

    @property
    def points(self) -> float:
        return total(self.marks).most

    @property
    def finding(self) -> Finding | None:
        """The finding behind the cause. None if the cause is a link that gave no output."""
        return next((f for f in self.marks[0].findings if cause_of(f) == self.name), None)


def cause_of(finding: Finding) -> str:
    if (finding.rule, finding.kind) in _OF_SHORT_SEGMENT:
        return "a segment's p_filesz or p_memsz is too small"
    return f"{finding.rule} ({finding.kind})" if finding.kind else finding.rule


def causes_of(findings: Sequence[Finding]) -> tuple[str, ...]:
    """Name the causes of some findings. A wrong run counts only if the audit found nothing."""
    audited = [finding for finding in findings if not (finding.fact or "").startswith("run.")]
    return tuple(dict.fromkeys(map(cause_of, audited or findings)))


def diagnose(
    outcomes: Mapping[str, CaseOutcome], cases: Mapping[str, Exercise], public: Sequence[str]
) -> dict[str, Diagnosis]:
    """Diagnose each failed case. Only public cases are evidence, so no hint reveals a hidden
    one."""
    features = {name: case.features for name, case in cases.items()}
    order = dict.fromkeys(name for name in (*public, *outcomes) if name in features)
    failed = [name for name in order if outcomes[name].status is Status.FAIL]
    judged = [name for name in public if outcomes[name].status in (Status.PASS, Status.FAIL)]
    passed = [name for name in judged if outcomes[name].status is Status.PASS]
    # Group cases by how the linker stopped, but only if it stops that way on some valid link.
    # Otherwise group them by their findings.
    wrong_stops = {outcomes[n].stop for n in failed if outcomes[n].findings[0].rule in _STOPPED}
    groups: dict[Stop | tuple[str, ...], list[str]] = {}
    for name in failed:
        stop = outcomes[name].stop
        key = stop if stop and stop in wrong_stops else causes_of(outcomes[name].findings)
        groups.setdefault(key, []).append(name)

    found: dict[str, Diagnosis] = {}
    for key, group in groups.items():
        works = judged if isinstance(key, Stop) else passed
        works = [name for name in works if name in features and not outcomes[name].stop]
        known = {feature for name in works for feature in features[name]}
        new = {n: [f for f in features[n] if f not in known and works] for n in group}
        if isinstance(key, Stop):
            elsewhere = Counter(
                f for n in failed if n not in new and n in public for f in features[n]
            )
            found |= _diagnose_stops(key, new, public, elsewhere)
        else:
            shared = _shared(new, [name for name in group if name in public] or group)
            for name in group:
                hint = _hint([f for f in shared if f in new[name]], name == group[0], "passes")
                found[name] = Diagnosis(key, hint)
    return found


def _diagnose_stops(
    stop: Stop, new: Mapping[str, list[str]], public: Sequence[str], elsewhere: Counter[str]
) -> dict[str, Diagnosis]:
    """Diagnose the cases on which the linker stopped in the same way.

    They may have several causes. Each cause is the new feature that explains the most cases."""
    found: dict[str, Diagnosis] = {}
    for first in new:
        if first in found:
            continue
        if not new[first]:
            words = f', saying "{stop.words}"' if stop.words else ""
            found[first] = Diagnosis((f"{stop.verb} links{words}",))
            continue
        left = [name for name in new if name not in found]
        counts = Counter(f for name in left if name in public or name == first for f in new[name])
        # On a tie, prefer a feature that no case with another kind of failure has.
        feature = max(new[first], key=lambda f: (counts[f], not elsewhere[f]))
        alike = [name for name in left if feature in new[name]]
        shared = _shared(new, [name for name in alike if name in public or name == first])
        for name in alike:
            told = [feature, *(f for f in shared if f != feature and f in new[name])]
            hint = _hint(told, name == first, "links")
            found[name] = Diagnosis((f"{stop.verb} links with {feature}",), hint)
    return found


def _shared(features: Mapping[str, list[str]], names: Sequence[str]) -> list[str]:
    return [f for f in features[names[0]] if all(f in features[name] for name in names)]


def _hint(features: Sequence[str], is_first: bool, verb: str) -> str:
    if not features:
        return ""
    listed = ", and with ".join(features[:_MOST_FEATURES_TOLD])
    which = "the first" if is_first else "another"
    return f"This case is {which} with {listed}. Your linker {verb} no case like that."


def leading_causes(marks: Iterable[Mark]) -> list[Cause]:
    """List the causes, costliest first. A case with several counts only under the costliest."""
    left = [mark for mark in marks if mark.status in LOST and mark.causes]
    causes = []
    while left:
        cost: dict[str, float] = {}
        for mark in left:
            for name in mark.causes:
                cost[name] = cost.get(name, 0) + mark.most
        name = max(cost, key=cost.__getitem__)
        own = sorted(
            (m for m in left if name in m.causes), key=lambda m: m.status is not Status.FAIL
        )
        causes.append(Cause(name, tuple(own)))
        left = [mark for mark in left if name not in mark.causes]
    return causes


def main_cause(grade: Grade) -> Cause | None:
    """Return the cause that explains more than half of the lost points, if there is one."""
    lost = total(mark for mark in grade.marks if mark.status in LOST).most
    return next((c for c in leading_causes(grade.marks)[:1] if c.points > lost / 2), None)
