"""Qualifies a case: checks that it is fair before anybody is marked on it.

The model must pass the case under every valid dialect. GNU ld, which shares no code with the model,
must pass it too. After that, any failure is the submission's own.
"""

import hashlib
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from linkmodel.link.plan import Plan
from linkmodel.link.variance.dialect import CHOICES
from linkspec.grade.assignment import Assignment, RubricEntry
from linkspec.grade.exercise import TABLE_FACTS, Exercise, Requirements, lay_files
from linkspec.grade.features import features_of, names_in
from linkspec.grade.judging import judge_linker, judge_links, outcome_of
from linkspec.grade.linking import link_exercise
from linkspec.grade.outcome import CaseOutcome, Status
from linkspec.grade.requirements import requirements_of, unlisted_requirements
from linkspec.grade.startup import with_gcc_startup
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
    """The case cannot be used for marking. The message tells the instructor why."""


def find_gnu_ld(compiler: Compiler) -> Linker:
    """Find the GNU ld that comes with the compiler, and so is for its CPU. Raises MissingTool."""
    asked = run_compiler([*compiler.argv, "-print-prog-name=ld.bfd"], Path("/"))
    program = shutil.which(os.fsdecode(asked.stdout).strip())
    if program is None:
        raise MissingTool(gnu_tool("ld.bfd", compiler.arch), gnu_package("binutils", compiler.arch))
    return Linker("GNU ld", (program, *compiler.arch.linker_options), seconds=60)


def case_seed(seed: str, case: str) -> str:
    """Derive a case's own seed, so that its inputs reveal nothing about other cases."""
    return hashlib.sha256(ascii((seed, case)).encode()).hexdigest()


def qualify(
    assignment: Assignment,
    compiler: Compiler,
    gnu: Linker,
    scratch: Path,
    entry: RubricEntry,
    own_seed: str,
) -> Exercise | tuple[Problem, ...]:
    """Build and check one case. Return its exercise, or the problems that disqualify it."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        stated = load_spec(entry.spec, own_seed)
        marked = _without_table_facts(stated, assignment.ignored_rules(entry))
        exercise = _make_exercise(assignment, entry, marked, own_seed, compiler, folder)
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
    if marked.model_dump() != stated.model_dump():
        requirements |= {("unmarked", entry.id)}
    if not stated.vary:
        requirements |= {("fixed", entry.id)}
    return replace(exercise, requirements=requirements)


def _make_exercise(
    assignment: Assignment,
    entry: RubricEntry,
    spec: Spec,
    seed: str,
    compiler: Compiler,
    folder: Path,
) -> Exercise:
    if compiler.arch_name not in spec.arch:
        raise _Unfair(f"the spec is for {', '.join(spec.arch)}, not {compiler.arch_name}")
    rubric = assignment.rubric
    spec = spec.model_copy(update={"cflags": (*rubric.cflags, *spec.cflags)})
    startup = None if rubric.startup == "given" else tuple(rubric.startup.split()[1:])
    spec = spec if startup is None else with_gcc_startup(spec, startup)
    # A student's linker serves one CPU, and is called in the same way on every machine.
    build = prepare(spec, folder / "build", compiler, names_cpu=False)
    links = [step.output for step in build.steps if not step.is_archive]
    if set(entry.given) != set(links[: len(entry.given)]) or len(entry.given) >= len(links):
        raise _Unfair(f"`given` must name the first of {', '.join(links)}, and leave one to make")
    theirs = set(links) - set(entry.given)
    if startup is not None and theirs != {build.steps[-1].output}:
        raise _Unfair("with gcc's start-up code, a submission can make only the last link")
    for step in build.steps:
        if step.is_archive and theirs.isdisjoint(step.arguments):
            make_archive(step, build.folder)
        if step.output in entry.given and ModelLinker().link(step.arguments, build.folder).status:
            raise _Unfair(f"the model cannot link {step.output}")
    sources = {compilation.source for compilation in build.compilations}
    names = {*build.own_files, *(c.object for c in build.compilations)} - sources
    paths = {name: build.folder / name for name in sorted(names)}
    exercise = Exercise(
        spec,
        seed,
        build,
        files={name: path.read_bytes() for name, path in paths.items() if path.exists()},
        given=frozenset(entry.given),
        ignored=assignment.ignored_rules(entry),
        tested=entry.enforced_rules | {*filter(None, [spec.rule])},
        charges_form=entry.form,
        startup_options=startup,
    )
    if exercise.must_fail and not entry.twin:
        raise _Unfair(
            "its link must fail, so it needs a `twin`: a similar link that must succeed. "
            "Otherwise a linker that always fails would pass it"
        )
    return exercise


def _without_table_facts(spec: Spec, ignored: frozenset[str]) -> Spec:
    """Drop the facts about a linked file's sections and symbols, if the rubric ignores those."""
    linked = {name for name, kind in built_files(spec).items() if kind is FileKind.LINKED}
    dropped: dict[str, object] = {k: {} for k, rule in TABLE_FACTS.items() if rule in ignored}

    def strip(expect: dict[str, FileFacts]) -> dict[str, FileFacts]:
        return {n: f.model_copy(update=dropped) if n in linked else f for n, f in expect.items()}

    when = tuple(b.model_copy(update={"expect": strip(b.expect)}) for b in spec.when)
    return spec.model_copy(update={"expect": strip(spec.expect), "when": when})


def _try_model(assignment: Assignment, exercise: Exercise, home: Path) -> Exercise:
    """Require the model to pass under each dialect, and record what the case asks of a linker."""
    dialects: list[dict[str, str]] = []
    requirements: Requirements = frozenset()
    plans: list[Plan] = []
    for dialect in candidate_dialects(assignment.rubric.dialect.get):
        spec = exercise.spec.under(dialect)
        folder = Path(tempfile.mkdtemp(dir=home))
        if spec is None:
            outcome = CaseOutcome(Status.UNGRADED, reason="the spec states no outcome")
        else:
            linked = link_exercise(exercise, model := ModelLinker(dialect=dialect), folder)
            # Facts about compile stages are checked here alone, where those files are.
            stages = exercise.spec.stated_files - {*exercise.files, *exercise.spec.steps}
            lay_files({n: (exercise.build.folder / n).read_bytes() for n in stages}, folder)
            judgement = judge_links(exercise, spec, folder, linked, dialect)
            found = judgement.examination
            assert found
            outcome = outcome_of(judgement, exercise, model)
            requirements |= requirements_of(found, exercise, dialect.answered)
            plans += (plan for name, plan in found.plans.items() if name not in exercise.given)
        who = f"the model with {dialect}" if dialect.answers else "the model"
        _require_pass(who, outcome, _PIN_THE_CHOICE if dialects else "")
        dialects.append(dialect.answers)
    return replace(
        exercise,
        dialects=tuple(dialects),
        requirements=requirements,
        features=features_of(exercise, plans, requirements),
        names=names_in(exercise, plans),
    )


def _require_pass(who: str, outcome: CaseOutcome, advice: str = "") -> None:
    """Raise _Unfair unless the case passed, with no fault of form that a `form` case would
    charge."""
    if outcome.status is not Status.PASS or outcome.of_form:
        findings = (*outcome.findings, *outcome.of_form)
        lines = [line for f in findings[:3] for line in (f.message, *f.details)]
        why = "".join(f"\n  {line}" for line in lines or [outcome.reason])
        raise _Unfair(f"{who} does not pass it:{why}{advice}")
