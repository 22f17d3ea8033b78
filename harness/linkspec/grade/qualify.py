"""Checking that a case is fair before anybody is marked on it.

The model must pass under every sound dialect. So must GNU ld, which shares no code with it. A
failure after that is the submission's own.
"""

import hashlib
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from linkmodel.link.variance.dialect import CHOICES
from linkspec.grade.exercise import (
    TABLE_FACTS,
    Exercise,
    Requirements,
    judge_exercise,
    judge_linker,
    lay_files,
    link_exercise,
    outcome_of,
)
from linkspec.grade.handout import requirements_of, unlisted_requirements
from linkspec.grade.outcome import CaseOutcome, Status
from linkspec.grade.rubric import Assignment, RubricEntry
from linkspec.judge.dialects import candidate_dialects
from linkspec.spec.consistency import FileKind, built_files
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.format import FileFacts, Spec
from linkspec.spec.load import load_spec
from linkspec.toolchain.build import prepare
from linkspec.toolchain.compiler import Compiler, run_compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.host import gnu_package, gnu_tool
from linkspec.toolchain.linker import Linker, ModelLinker
from linkspec.toolchain.steps import make_archive

_PIN_THE_CHOICE = "\n  pin the choice under `dialect`, or give the spec a `when`"


class _Unfair(Exception):
    pass


def find_gnu_ld(compiler: Compiler) -> Linker:
    """The one that comes with the compiler, and so is for its CPU. Raises MissingTool."""
    asked = run_compiler([*compiler.argv, "-print-prog-name=ld.bfd"], Path("/"))
    program = shutil.which(os.fsdecode(asked.stdout).strip())
    if program is None:
        raise MissingTool(gnu_tool("ld.bfd", compiler.arch), gnu_package("binutils", compiler.arch))
    return Linker("GNU ld", (program,), seconds=60)


def qualify(
    assignment: Assignment,
    seed: str,
    compiler: Compiler,
    gnu: Linker,
    scratch: Path,
    entry: RubricEntry,
) -> Exercise | tuple[Problem, ...]:
    # Each case has its own seed, so that its inputs reveal nothing about another case.
    own_seed = hashlib.sha256(ascii((seed, entry.id)).encode()).hexdigest()
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        stated = load_spec(entry.spec, own_seed)
        exercise = _make_exercise(assignment, entry, stated, compiler, folder)
        exercise = _try_model(assignment, exercise, folder)
        requirements = exercise.requirements
        if complaint := next(unlisted_requirements(assignment.rubric.handout, requirements), None):
            raise _Unfair(complaint)
        # GNU ld cannot be held to a pinned answer that is not its own.
        if all(answer == CHOICES[c].answers[0] for c, answer in exercise.dialects[0].items()):
            _require_pass("GNU ld", judge_linker(replace(exercise, predictions={}), gnu, folder))
        else:
            requirements |= {("model-only", entry.id)}
    except SpecError as error:
        return error.problems
    except (_Unfair, BuildError, MissingTool) as error:
        return (entry.problem(str(error)),)
    if exercise.spec.model_dump(exclude={"cflags"}) != stated.model_dump(exclude={"cflags"}):
        requirements |= {("unmarked", entry.id)}
    if not stated.vary:
        requirements |= {("fixed", entry.id)}
    return replace(exercise, requirements=requirements)


def _make_exercise(
    assignment: Assignment, entry: RubricEntry, spec: Spec, compiler: Compiler, folder: Path
) -> Exercise:
    ignored = assignment.ignored_rules(entry)
    if compiler.arch_name not in spec.arch:
        raise _Unfair(f"the spec is for {', '.join(spec.arch)}")
    spec = _without_table_facts(spec, ignored)
    spec = spec.model_copy(update={"cflags": (*assignment.rubric.cflags, *spec.cflags)})
    # A student's linker serves one CPU, and is called in the same way on every machine.
    build = prepare(spec, folder / "build", compiler, names_cpu=False)
    links = [step.output for step in build.steps if not step.is_archive]
    if set(entry.given) != set(links[: len(entry.given)]) or len(entry.given) >= len(links):
        raise _Unfair(f"`given` must name the first of {', '.join(links)}, and leave one to make")
    steps, theirs = [], set(links) - set(entry.given)
    for step in build.steps:
        if step.is_archive and theirs.isdisjoint(step.arguments):
            make_archive(step, build.folder)
            continue
        steps.append(step)
        if step.output in entry.given and ModelLinker().link(step.arguments, build.folder).status:
            raise _Unfair(f"the model cannot link {step.output}")
    sources = {compilation.source for compilation in build.compilations}
    names = {*build.own_files, *(c.object for c in build.compilations)} - sources
    paths = {name: build.folder / name for name in sorted(names)}
    files = {name: path.read_bytes() for name, path in paths.items() if path.exists()}
    build = replace(build, steps=tuple(steps))
    exercise = Exercise(spec, build, files, frozenset(entry.given), ignored)
    if exercise.must_fail and not entry.twin:
        raise _Unfair("its link must fail, so it needs a `twin`, or failing always would pass it")
    return exercise


def _without_table_facts(spec: Spec, ignored: frozenset[str]) -> Spec:
    linked = {name for name, kind in built_files(spec).items() if kind is FileKind.LINKED}
    dropped: dict[str, object] = {k: {} for k, rule in TABLE_FACTS.items() if rule in ignored}

    def strip(expect: dict[str, FileFacts]) -> dict[str, FileFacts]:
        return {n: f.model_copy(update=dropped) if n in linked else f for n, f in expect.items()}

    when = tuple(b.model_copy(update={"expect": strip(b.expect)}) for b in spec.when)
    return spec.model_copy(update={"expect": strip(spec.expect), "when": when})


def _try_model(assignment: Assignment, exercise: Exercise, home: Path) -> Exercise:
    dialects: list[dict[str, str]] = []
    requirements: Requirements = frozenset()
    for dialect in candidate_dialects(assignment.rubric.dialect.get):
        spec = exercise.spec.under(dialect)
        folder = Path(tempfile.mkdtemp(dir=home))
        if spec is None:
            outcome = CaseOutcome(Status.UNGRADED, reason="the spec states no outcome")
        else:
            links = link_exercise(exercise, ModelLinker(dialect=dialect), folder)
            # Facts about compile stages are checked here alone, where those files are.
            stages = exercise.spec.stated_files - {*exercise.files, *exercise.spec.steps}
            lay_files({n: (exercise.build.folder / n).read_bytes() for n in stages}, folder)
            build = replace(exercise.build, folder=folder)
            judgement = judge_exercise(exercise, spec, build, links, dialect)
            assert judgement.examination
            outcome = outcome_of(judgement)
            requirements |= requirements_of(judgement.examination, exercise, dialect.answered)
        who = f"the model with {dialect}" if dialect.answers else "the model"
        _require_pass(who, outcome, _PIN_THE_CHOICE if dialects else "")
        dialects.append(dialect.answers)
    return replace(exercise, dialects=tuple(dialects), requirements=requirements)


def _require_pass(who: str, outcome: CaseOutcome, advice: str = "") -> None:
    if outcome.status is not Status.PASS:
        lines = [line for f in outcome.findings[:3] for line in (f.message, *f.details)]
        why = "".join(f"\n  {line}" for line in lines or [outcome.reason])
        raise _Unfair(f"{who} does not pass it:{why}{advice}")
