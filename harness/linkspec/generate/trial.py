"""Trying one scenario quickly: `as` for a compiler, the judge's examination, and one run.

This only raises suspicions. Who is to blame is decided in `confirm`, by the judge itself.
"""

import shlex
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from pathlib import Path

from linkmodel.link.check.relocation_scan import RelocationScan
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.uses import distinct_uses
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.elf.backend import ElfExamination, Prediction
from linkspec.generate.behaviour import predict_output
from linkspec.generate.bugs import Bugs, suspects
from linkspec.generate.build import ScenarioBuild
from linkspec.generate.cause import Cause, Traits, cause_of, causes, traits_of
from linkspec.generate.circumstances import Circumstances, circumstances_of
from linkspec.generate.contents import UNWANTED
from linkspec.generate.exercised import exercised
from linkspec.generate.known import Known
from linkspec.generate.render import Document, last_output
from linkspec.generate.scenario import Scenario
from linkspec.generate.scripts import script_text
from linkspec.judge.control.links import OptionControl
from linkspec.judge.dialects import CandidateDialect, candidate_dialects, choose_dialect
from linkspec.judge.examine import examine
from linkspec.judge.probe import Probes
from linkspec.results import Finding, Judgement, Verdict, decide
from linkspec.run.behaviour_facts import check_behaviour
from linkspec.run.emulator.emulate import emulate
from linkspec.run.launch import LIMITS, Launch
from linkspec.run.loader.start import under_either_loader
from linkspec.run.native.process import run_natively
from linkspec.spec.format import Run, Spec
from linkspec.toolchain.host import HOST_ARCH
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import Link
from linkspec.toolchain.process import run_process
from linkspec.toolchain.usage import own_command

_NAMED = ("undefined", "duplicate")


@dataclass(frozen=True)
class Trial(Judgement):
    scenario: Scenario
    document: Document
    """The spec, with the outcome that the model predicts under this linker's dialect."""
    rules: frozenset[str] = frozenset()
    ending: str = "audited"
    """How far it was checked: `ran`, `audited`, `partial`, `refused` or `unjudged`."""
    circumstances: Mapping[Finding, Circumstances] = field(default_factory=dict)
    known: Mapping[Finding, str] = field(default_factory=dict)
    """The findings that a known bug explains, each with its name."""
    set_aside: Mapping[Finding, str] = field(default_factory=dict)
    """The findings that are the user's known failures, each with its reason."""

    def explained(self, bugs: Bugs, users: Known) -> "Trial":
        traits = self.traits if self.findings else Traits()
        set_aside = {f: why for f in self.findings if (why := users.reason(cause_of(f), traits))}
        rest = ((f, c) for f, c in self.circumstances.items() if f not in set_aside)
        known = {f: name for f, c in rest if (name := next(suspects(bugs, f, c), None))}
        return replace(self, known=known, set_aside=set_aside)

    def is_excused(self, finding: Finding) -> bool:
        return finding in self.known or finding in self.set_aside

    def cause_of(self, finding: Finding) -> Cause:
        bug, is_set_aside = self.known.get(finding, ""), finding in self.set_aside
        return cause_of(finding)._replace(bug=bug, is_set_aside=is_set_aside)

    @property
    def causes(self) -> list[Cause]:
        """The new ones, then one for each known bug. None passes for a known one's symptom."""
        firsts = {bug: finding for finding, bug in reversed(list(self.known.items()))}
        new = causes([finding for finding in self.findings if not self.is_excused(finding)])
        return [*new, *map(self.cause_of, firsts.values())]

    @property
    def traits(self) -> Traits:
        return traits_of(self.document["link"].values(), self.document["sources"].values())


class FuzzTarget:
    """One linker, and what has been learnt of it."""

    def __init__(
        self, probes: Probes, scratch: Path, bugs: Bugs | None = None, known: Known | None = None
    ) -> None:
        self.probes, self.scratch = probes, scratch
        self.bugs, self.known = bugs or {}, known or Known()
        self.peers: Sequence[FuzzTarget] = ()
        """Other linkers. If one is right about a failure, shrinking keeps it so."""
        self._takes: dict[str, bool] = {}

    def answer(self, choice: str) -> str | None:
        return self.probes.answer(choice).value

    def _control(self, command: Command) -> OptionControl:
        return OptionControl(self.probes.linker.link, self.probes.compiler.arch, command)

    def takes(self, option: str) -> bool:
        if option not in self._takes:
            control = self._control(own_command(tuple(shlex.split(option)), Path()))
            self._takes[option] = not (control.refused_options() or control.ignored_options())
        return self._takes[option]

    def reads_scripts(self) -> bool:
        if "-T" not in self._takes:
            with tempfile.NamedTemporaryFile("w", dir=self.scratch) as script:
                print(script_text(["plain"]), file=script, flush=True)
                control = self._control(Command())
                self._takes["-T"] = control.works("-T", script.name) or not control.works()
        return self._takes["-T"]

    def try_one(self, scenario: Scenario) -> Trial:
        """Raises BuildError if it does not assemble."""
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            built = ScenarioBuild(self.fitted(scenario), Path(folder), self.probes.compiler)
            return self.try_on(built)

    def is_right_about(self, scenario: Scenario) -> bool:
        if self.fitted(scenario) != scenario:
            return False
        trial = self.try_one(scenario)
        return not trial.findings and trial.ending != "unjudged"

    def fitted(self, scenario: Scenario) -> Scenario:
        """Without the options that the linker lacks."""
        if lacking := tuple(option for option in scenario.options if not self.takes(option)):
            scenario = scenario.with_options(drop=lacking)
        if scenario.settings.script and not self.reads_scripts():
            scenario = replace(scenario, settings=replace(scenario.settings, script=()))
        return scenario

    def try_on(self, built: ScenarioBuild) -> Trial:
        links = built.link(linker := self.probes.linker)
        # As in the judge, a linker that hangs is not probed.
        has_hung = any(link.finished.stopped for link in links.values())
        return choose_dialect(
            candidate_dialects((lambda _: None) if has_hung else self.answer),
            lambda dialect: _examine(built, links, dialect, linker).explained(
                self.bugs, self.known
            ),
            Trial.is_excused,
            has_hung,
        )


def try_on_all(targets: Sequence[FuzzTarget], scenario: Scenario) -> list[list[Trial]]:
    """For each linker: the scenario, and if it ran as predicted, the same with its change."""
    scratch, compiler = targets[0].scratch, targets[0].probes.compiler
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        built = cache(lambda fitted: ScenarioBuild(fitted, Path(folder), compiler))

        def trials(target: FuzzTarget) -> list[Trial]:
            first, change = target.try_on(built(target.fitted(scenario))), scenario.change
            if first.ending != "ran" or first.findings or not change or not target.takes(change):
                return [first]
            return [first, target.try_on(built(target.fitted(scenario.changed())))]

        return [trials(target) for target in targets]


def stated(
    built: ScenarioBuild, links: Mapping[str, Link], dialect: Dialect
) -> tuple[Document, dict[str, Prediction]]:
    """A spec's `expect` or `run`, and the predictions up to the first link that gives nothing."""
    predictions: dict[str, Prediction] = {}
    for step in built.build.steps:
        prediction = predictions[step.output] = built.predict(step, dialect)
        if isinstance(prediction, Plan) and prediction.unknowns:
            return {}, predictions
        if isinstance(prediction, Plan | LinkFailed) and prediction.errors:
            first, *others = prediction.errors
            # A linker may stop at the first error that it meets, so one of several is not named.
            doubts = prediction.permitted_errors if isinstance(prediction, Plan) else ()
            is_alone = all(other.symbol == first.symbol for other in (*others, *doubts))
            # Without a plan the model itself has stopped early. A plan spares missing names' uses.
            is_alone &= isinstance(prediction, Plan) and not (
                RelocationScan(prediction, distinct_uses(prediction)).errors
            )
            is_renamed = any(word.startswith("--wrap") for word in step.arguments)
            is_named = first.symbol and is_alone and first.kind in _NAMED and not is_renamed
            error = {"kind": first.kind.value} | ({"symbol": first.symbol} if is_named else {})
            return {"expect": {step.output: {"error": error}}}, predictions
        if isinstance(prediction, Unsupported) or links[step.output].output is None:
            return {}, predictions
    plans = {name: plan for name, plan in predictions.items() if isinstance(plan, Plan)}
    absent = {name: {"sections": gone} for name, plan in plans.items() if (gone := _gone(plan))}
    facts: Document = {"expect": absent} if absent else {}
    if (output := predict_output(built.scenario, plans)) is not None:
        facts["run"] = {"exit": 0, "stdout": output}
    return facts, predictions


def _gone(plan: Plan) -> dict[str, str]:
    given = {section.name for file in plan.objects for section in file.sections}
    gone = given - {section.name for section in plan.live}
    return {name: "absent" for name in UNWANTED if name in gone}


def _examine(
    built: ScenarioBuild, links: Mapping[str, Link], dialect: CandidateDialect, linker: Linker
) -> Trial:
    scenario, build, document = built.scenario, built.build, built.document
    facts, predictions = stated(built, links, dialect)
    # A link that must fail is a spec's last.
    steps = list(document["link"].items())
    steps = steps[: list(document["link"]).index(list(predictions)[-1]) + 1]
    document = document | {"link": dict(steps)} | facts
    unrun = Spec.model_validate(document | {"run": None}) if "expect" in facts else built.spec
    made = {name: link for name, link in links.items() if name in predictions}
    found = examine(
        unrun, build, made, dialect, linker=linker, predicted=predictions, is_known=lambda _: True
    )
    findings, program = [*found.contradictions, *found.seen.findings], last_output(scenario)
    must_fail = any(each.error for each in unrun.expect.values())
    ending = "audited" if program in found.audits else "refused" if must_fail else "unjudged"
    if "run" in facts and ending == "audited" and not findings:
        ending, findings = _run(Run.model_validate(facts["run"]), program, built)
    if ending in ("ran", "audited") and decide([], found.seen.reasons) is Verdict.PARTIAL:
        ending = "partial"
    rules = frozenset(rule for each in predictions.values() for rule in exercised(each))
    around = dict(pair for finding in findings for pair in _circumstances(finding, found).items())
    return Trial(scenario, document, rules, ending, around, findings=tuple(around))


def _circumstances(finding: Finding, found: ElfExamination) -> dict[Finding, Circumstances]:
    """A finding that is of no audit and no stated fact is about the last link that was examined."""
    audited = (
        name
        for name, audit in found.audits.items()
        for own in audit.findings
        if finding in (own, replace(own, message=f"{name}: {own.message}"))
    )
    stating = (name for name in found.predictions if (finding.fact or "").startswith(f"{name}."))
    name = next(chain(audited, stating), list(found.predictions)[-1])
    return circumstances_of(finding, found.links[name].step.own_arguments, found.predictions[name])


def _run(run: Run, program: str, built: ScenarioBuild) -> tuple[str, list[Finding]]:
    """The full runner copies this whole process, so it is kept for a run that goes wrong."""
    folder = built.build.folder
    launch = Launch(folder, program, {"LD_LIBRARY_PATH": "."})
    if built.scenario.arch == HOST_ARCH:
        done = run_process(launch.argv, folder, seconds=LIMITS.cpu_seconds, env=launch.env)
        if (done.status, done.stdout) == (run.exit, (run.stdout or "").encode()):
            return "ran", []
    trace = run_natively(launch)
    # The host may have no qemu-user for this CPU, and qemu's word alone blames nobody.
    is_in_doubt = trace.stand_in and not trace.abstained
    if trace.abstained or (is_in_doubt and check_behaviour(run, program, trace, folder).findings):
        trace = emulate(launch, start=under_either_loader)
    seen = check_behaviour(run, program, trace, folder)
    return "audited" if trace.abstained else "ran", seen.findings
