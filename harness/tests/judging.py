"""A judgement in the form in which tests compare it."""

from typing import NamedTuple

from linkmodel.link.variance.dialect import pinned
from linkspec.judge.case import Case, blame
from linkspec.judge.dialects import CandidateDialect
from linkspec.judge.examine import examine
from linkspec.report.result import Result


class Judged(NamedTuple):
    verdict: str
    findings: tuple
    reasons: tuple
    """Those that bear on the verdict."""
    found: object

    @classmethod
    def of(cls, judgement):
        why = tuple(Result.of(judgement, "", "", "").why)
        return cls(judgement.verdict.value, judgement.findings, why, judgement.examination)

    @property
    def text(self):
        lines = (" ".join((f.rule, f.message, *f.details)) for f in self.findings)
        return "\n".join((*lines, *self.reasons))


def judged_again(spec, found):
    """The links of an earlier Mach-O or PE case, held against another spec."""
    dialect = CandidateDialect(pinned(), {})
    again = examine(spec, found.build, found.links, dialect, predicted=found.predictions)
    return Judged.of(blame(Case(spec, None, None), again, dialect, found.build.folder))
