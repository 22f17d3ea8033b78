"""One run of the grader: qualify the rubric, try the class, and have marks however it ends."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from linkmodel.arch import ARCHES
from linkmodel.formats.elf.read import load_demangler
from linkspec.grade.classroom import Classroom, Paper
from linkspec.grade.handout import Demands, handout
from linkspec.grade.ledger import Ledger
from linkspec.grade.qualify import Qualified, find_gnu_ld, qualify
from linkspec.grade.rubric import Assignment
from linkspec.grade.score import Grade, grade_paper
from linkspec.grade.submissions import Submission
from linkspec.report.terminal import Advance
from linkspec.sandbox.session import open_confinement
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.load import may_have_cxx
from linkspec.suite.alarm import TimeIsUp, alarm
from linkspec.suite.workers import Lost, Workers
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.errors import BuildError

_SECONDS_TO_QUALIFY_A_CASE = 600


@dataclass
class GradingRun:
    assignment: Assignment
    jobs: int
    say: Callable[[str], None]
    advance: Advance = lambda what, cases: None
    demands: Demands = frozenset()
    confinement: str = ""
    confinement_notes: tuple[str, ...] = ()
    papers: list[Paper] = field(default_factory=list)
    stopped: str = ""
    """Why it ended early."""
    has_recalled: bool = False
    """Earlier outcomes have been read, which they can be only once their cases are made."""

    def __post_init__(self) -> None:
        """Raises MissingTool or BuildError."""
        rubric = self.assignment.rubric
        if rubric.arch not in ARCHES:
            raise BuildError(f"the CPU must be one of {', '.join(ARCHES)}, not {rubric.arch}")
        self.compiler = find_compiler(rubric.cc, ARCHES[rubric.arch])
        self._gnu = find_gnu_ld(self.compiler)
        if any(may_have_cxx(entry.spec) for entry in self.assignment.entries):
            load_demangler()  # Once, not in each worker.

    @property
    def handout(self) -> str:
        return handout(self.assignment, self.demands, self.compiler.version)

    def grades(self) -> list[Grade]:
        return [grade_paper(self.assignment, paper, self.stopped) for paper in self.papers]

    def qualify(self, seed: str, scratch: Path) -> dict[str, Qualified]:
        """Raises SpecError."""
        entries = self.assignment.entries
        work = partial(
            qualify,
            self.assignment,
            seed=seed,
            compiler=self.compiler,
            gnu=self._gnu,
            scratch=scratch,
        )
        cases: dict[str, Qualified] = {}
        problems: list[Problem] = []
        with Workers(work, self.jobs, _SECONDS_TO_QUALIFY_A_CASE) as workers:
            for entry, value in workers.map(entries):
                if isinstance(value, Qualified):
                    cases[entry.id] = value
                    self.demands |= value.demands
                elif isinstance(value, Lost):
                    problems.append(entry.problem(f"linkspec itself failed: {value.why}"))
                else:
                    problems += value
                self.advance("qualifying the rubric", 1)
        for entry in entries:
            if entry.twin in cases and cases[entry.twin].exercise.must_fail:
                problems.append(entry.problem(f"its twin {entry.twin} must be a sound link"))
        if problems:
            raise SpecError(*sorted(set(problems)))
        return {entry.id: cases[entry.id] for entry in entries}

    def enrol(self, submissions: Sequence[Submission], ledger: Ledger, seed: str | None) -> None:
        seeds = ledger.seeds(submissions, seed)
        self.papers = [Paper(submission, seeds[submission.name]) for submission in submissions]

    def hold(self, ledger: Ledger, mechanism: str | None, deadline: float | None) -> None:
        """Raises SpecError or ConfinementError, before anybody is marked."""
        try:
            with (
                tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as name,
                alarm(deadline or None),
            ):
                self._hold(ledger, mechanism, Path(name))
        except TimeIsUp:
            self.stopped = "the deadline passed before it was tried"
        except (KeyboardInterrupt, SystemExit):
            self.stopped = "the run was interrupted before it was tried"

    def _hold(self, ledger: Ledger, mechanism: str | None, scratch: Path) -> None:
        private = [
            *(ledger.out, scratch, *self.assignment.files),
            *(entry.file for entry in self.assignment.entries),
            *(paper.submission.path for paper in self.papers),
        ]
        with open_confinement(private, mechanism) as confinement:
            self.confinement = confinement.mechanism
            self.confinement_notes = (confinement.description, *confinement.gaps)
            self.say(" ".join(self.confinement_notes))
            # All that is on record is read first, so that a deadline cannot hide any of it.
            classrooms = [
                Classroom(
                    self.assignment.rubric,
                    self.qualify(seed, scratch),
                    [paper for paper in self.papers if paper.seed == seed],
                    confinement,
                    ledger,
                    scratch,
                    lambda paper, cases: self.advance(paper.submission.name[:40], cases),
                )
                for seed in dict.fromkeys(paper.seed for paper in self.papers)
            ]
            self.has_recalled = True
            for classroom in classrooms:
                classroom.run(self.jobs)
