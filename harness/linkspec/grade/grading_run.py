"""One run of the grader: qualify the rubric, then try the submissions until done or stopped."""

import tempfile
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from linkmodel.formats.elf.read import load_lief
from linkspec.grade.assignment import Assignment, RubricEntry
from linkspec.grade.exercise import Exercise, Requirements
from linkspec.grade.folder import GradesFolder
from linkspec.grade.handout import handout
from linkspec.grade.qualify import case_seed, find_gnu_ld, qualify
from linkspec.grade.scheduler import GradingState, Scheduler
from linkspec.grade.submissions import Submission
from linkspec.report.terminal import Advance, Terminal
from linkspec.sandbox.confinement import Confinement, open_confinement
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.load import may_need_lief
from linkspec.suite.alarm import TimeIsUp, alarm
from linkspec.suite.workers import Lost, Workers
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.host import find_arch

_SECONDS_TO_QUALIFY_A_CASE = 600


@dataclass
class GradingRun:
    assignment: Assignment
    """The rubric, narrowed to the cases that the reports show."""
    jobs: int
    terminal: Terminal
    seed: str | None
    """The value of `--seed`, if it was given."""
    mechanism: str | None
    """The value of `--confinement`, if it was given."""
    advance: Advance = lambda what, cases: None
    cases: dict[str, Exercise] = field(default_factory=dict)
    """The exercises for the seed that was qualified last, by case id."""
    confinement: str = ""
    confinement_notes: tuple[str, ...] = ()
    states: list[GradingState] = field(default_factory=list)
    stopped: str = ""
    """Why the run ended early. Empty if it did not."""
    has_recalled: bool = False
    """Whether earlier outcomes have been read, which can happen only after qualifying."""

    def __post_init__(self) -> None:
        """Find the compiler and GNU ld. Raises MissingTool or BuildError."""
        rubric = self.assignment.rubric
        self.compiler = find_compiler(rubric.cc, find_arch(rubric.arch))
        self.gnu = find_gnu_ld(self.compiler)
        if any(may_need_lief(entry.spec) for entry in self.assignment.entries):
            load_lief()  # Once, not in each worker.

    @property
    def handout(self) -> str:
        """The handout's text. It is empty until the rubric has been qualified."""
        return handout(self.assignment, self.cases, self.compiler) if self.cases else ""

    @property
    def requirements(self) -> Requirements:
        return frozenset(need for case in self.cases.values() for need in case.requirements)

    def qualify(self, seed: str, scratch: Path) -> dict[str, Exercise]:
        """Build and check every case under a seed. Raises SpecError if any is unfair or broken."""

        def work(entry: RubricEntry) -> Exercise | tuple[Problem, ...]:
            own_seed = case_seed(seed, entry.id)
            return qualify(self.assignment, self.compiler, self.gnu, scratch, entry, own_seed)

        entries = self.assignment.entries
        cases: dict[str, Exercise] = {}
        problems: list[Problem] = []
        with Workers(work, self.jobs, _SECONDS_TO_QUALIFY_A_CASE) as workers:
            for entry, value in workers.map(entries):
                if isinstance(value, Exercise):
                    cases[entry.id] = value
                elif isinstance(value, Lost):
                    problems.append(entry.problem(value.message))
                else:
                    problems += value
                self.advance("qualifying the rubric", 1)
        for entry in entries:
            if entry.twin in cases and cases[entry.twin].must_fail:
                problems.append(
                    entry.problem(f"its twin {entry.twin} must be a link that succeeds")
                )
        if problems:
            raise SpecError(*sorted(set(problems)))
        self.cases = {entry.id: cases[entry.id] for entry in entries}
        return self.cases

    def run(
        self,
        submissions: Sequence[Submission],
        wanted: Sequence[str],
        folder: GradesFolder,
        deadline: float | None,
    ) -> None:
        """Try the wanted cases. Raises SpecError or ConfinementError, before anybody is marked."""
        seeds = folder.seeds(submissions, self.seed)
        self.states = [
            GradingState(each, seeds[each.name], self.assignment.rubric_for(each.path), wanted)
            for each in submissions
        ]
        # The rubric is qualified once for each seed.
        qualifying = len({*seeds.values()}) * len(self.assignment.entries)
        steps = qualifying + len(submissions) * len(wanted)
        try:
            with (
                self.terminal.progress(steps, in_logs=True) as self.advance,
                tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as name,
                alarm(deadline or None),
            ):
                self._run(folder, Path(name))
        except TimeIsUp:
            self.stopped = "the deadline passed before it was tried"
        except (KeyboardInterrupt, SystemExit):
            self.stopped = "the run was interrupted before it was tried"

    def confining(self, private: Iterable[Path]) -> AbstractContextManager[Confinement]:
        """Open a confinement that hides these paths, and the rubric's files, from submissions."""
        rubric = (*self.assignment.files, *(entry.file for entry in self.assignment.entries))
        return open_confinement([*private, *rubric], self.mechanism)

    def _run(self, folder: GradesFolder, scratch: Path) -> None:
        submissions = (state.submission.path for state in self.states)
        with self.confining([folder.out, scratch, *submissions]) as confinement:
            self.confinement = confinement.mechanism
            self.confinement_notes = (confinement.description, *confinement.gaps)
            self.terminal.say(" ".join(self.confinement_notes))
            # All earlier outcomes are read first, so that a deadline cannot lose any of them.
            schedulers = [
                Scheduler(
                    self.qualify(seed, scratch),
                    [state for state in self.states if state.seed == seed],
                    confinement,
                    self.gnu,
                    folder,
                    scratch,
                    self.advance,
                )
                for seed in dict.fromkeys(state.seed for state in self.states)
            ]
            self.has_recalled = True
            for scheduler in schedulers:
                scheduler.run(self.jobs)
