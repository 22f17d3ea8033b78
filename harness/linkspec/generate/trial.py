"""Trying one scenario on one linker: link it, audit the outputs, and run the program once.

This is quicker than judging a spec, and does not decide who is to blame. `confirm` does that.
"""

import shlex
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from itertools import chain, islice
from pathlib import Path

from linkmodel.link.check.relocation_scan import RelocationScan
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.uses import distinct_uses
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.elf.backend import ElfExamination, Prediction
from linkspec.generate.bugs import Bugs, suspects
from linkspec.generate.build import Generated, GeneratedBuild, build_of, document_of
from linkspec.generate.cause import Cause, Traits, cause_of, causes, traits_of_spec
from linkspec.generate.circumstances import Circumstances, circumstances_of
from linkspec.generate.exercised import exercised
from linkspec.generate.known import Known
from linkspec.generate.programs.program import Program
from linkspec.generate.programs.steering import References, references_in
from linkspec.generate.render import Document
from linkspec.generate.scripts import script_text
from linkspec.judge.control.links import OptionControl
from linkspec.judge.control.specs import takes_lto
from linkspec.judge.dialects import CandidateDialect, candidate_dialects, choose_dialect
from linkspec.judge.examine import examine
from linkspec.judge.probe import Probes
from linkspec.results import CODES, Finding, Judgement, Observations, Verdict
from linkspec.run.behaviour_facts import RULE as BEHAVIOUR
from linkspec.run.behaviour_facts import check_behaviour
from linkspec.run.emulator.emulate import emulate
from linkspec.run.launch import LIMITS, Launch
from linkspec.run.loader.start import under_either_loader
from linkspec.run.native.process import run_natively
from linkspec.spec.format import Run, Spec
from linkspec.toolchain.build import Build
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.host import HOST_ARCH
from linkspec.toolchain.linker import Linker, ModelLinker
from linkspec.toolchain.links import Link
from linkspec.toolchain.process import run_process
from linkspec.toolchain.usage import own_command

_ERRORS_THAT_NAME_A_SYMBOL = ("undefined", "duplicate")
_MOST_DIALECTS = 3
"""For a program, as each costs an audit. `confirm` tries all before it blames the linker."""


class Ending(StrEnum):
    """How far a trial was checked."""

    RAN = "ran"
    AUDITED = "audited"
    PARTIAL = "partial"
    REFUSED = "refused"
    """The model requires the linker to refuse it."""
    UNJUDGED = "unjudged"
    UNSOUND = "unsound"
    """A program did not compile, or fails its own checks and the linker is not to blame."""


@dataclass(frozen=True)
class Trial(Judgement):
    scenario: Generated
    document: Document
    """The spec, with the outcome that the model predicts under this linker's dialect."""
    ending: Ending
    why: str = ""
    """Why it was not checked in full."""
    rules: frozenset[str] = frozenset()
    """Those that its links put to the test."""
    references: References = field(default_factory=dict)
    """Of a program's audited links, for its coverage."""
    circumstances: Mapping[Finding, Circumstances] = field(default_factory=dict)
    known: Mapping[Finding, str] = field(default_factory=dict)
    """The findings that a known bug explains, each with the bug's name."""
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
        """The new causes, and then one for each known bug. A new finding is never taken for a
        symptom of a known bug."""
        firsts = {bug: finding for finding, bug in reversed(list(self.known.items()))}
        new = causes([finding for finding in self.findings if not self.is_excused(finding)])
        return [*new, *map(self.cause_of, firsts.values())]

    @property
    def traits(self) -> Traits:
        return traits_of_spec(Spec.model_validate(self.document))


class FuzzTarget:
    """A linker under test, with its known bugs and the options that it has been found to take."""

    def __init__(
        self, probes: Probes, scratch: Path, bugs: Bugs | None = None, known: Known | None = None
    ) -> None:
        self.probes, self.scratch = probes, scratch
        self.bugs, self.known = bugs or {}, known or Known()
        self.peers: Sequence[FuzzTarget] = ()
        """Other linkers. If one is right about a failing scenario, shrinking keeps it right."""
        self._takes_option = cache(self._tries_option)
        self._reads_script = cache(self._tries_script)

    def answer(self, choice: str) -> str | None:
        return self.probes.answer(choice).value

    def takes(self, option: str, files: Mapping[str, str] | None = None) -> bool:
        """`files` has the text of the files that the option names."""
        if files and option.startswith("-T "):
            return self._reads_script(files[option.removeprefix("-T ")])
        return self._takes_option(option)

    def _control(self, command: Command) -> OptionControl:
        arch = self.probes.compiler.arch
        if arch.name != HOST_ARCH:  # As in the scenario's own links.
            command = replace(command, emulation=arch.emulation)
        return OptionControl(self.probes.linker.link, arch, command)

    def _tries_option(self, option: str) -> bool:
        control = self._control(own_command(tuple(shlex.split(option)), Path()))
        return not (control.refused_options() or control.ignored_options())

    def _tries_script(self, text: str) -> bool:
        with tempfile.NamedTemporaryFile("w", dir=self.scratch) as script:
            print(text, file=script, flush=True)
            control = self._control(Command())
            return control.works("-T", script.name) or not control.works()

    def _takes_lto(self, lto: str) -> bool:
        try:
            return takes_lto(lto, self.probes.linker, self.probes.compiler)
        except (BuildError, MissingTool):
            return False

    def fitted(self, scenario: Generated) -> Generated:
        """The scenario without the options that the linker lacks."""
        if isinstance(scenario, Program):
            if scenario.lto and not self._takes_lto(scenario.lto):
                scenario = scenario.without_lto()
            return scenario.valid(self.takes)
        if lacking := tuple(option for option in scenario.options if not self.takes(option)):
            scenario = scenario.with_options(drop=lacking)
        if scenario.settings.script and not self._reads_script(script_text(["plain"])):
            scenario = replace(scenario, settings=replace(scenario.settings, script=()))
        return scenario

    def try_one(self, scenario: Generated) -> Trial:
        """Raises BuildError if it does not compile."""
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            return self.try_on(build_of(self.fitted(scenario), Path(folder), self.probes.compiler))

    def is_right_about(self, scenario: Generated) -> bool:
        if self.fitted(scenario) != scenario:
            return False
        trial = self.try_one(scenario)
        return not trial.findings and trial.ending not in (Ending.UNJUDGED, Ending.UNSOUND)

    def try_on(self, built: GeneratedBuild) -> Trial:
        links = built.link(linker := self.probes.linker)
        # A linker that hangs would hang in each probe too.
        has_hung = any(link.finished.stopped for link in links.values())
        candidates = candidate_dialects((lambda _: None) if has_hung else self.answer)
        trial = choose_dialect(
            islice(candidates, _MOST_DIALECTS if isinstance(built.scenario, Program) else None),
            lambda dialect: _examine(built, links, dialect, linker).explained(
                self.bugs, self.known
            ),
            Trial.is_excused,
            has_hung,
        )
        fails_only_run = {finding.rule for finding in trial.findings} == {BEHAVIOUR}
        if isinstance(trial.scenario, Program) and fails_only_run:
            run, first = Run.model_validate(trial.document["run"]), trial.findings[0]
            # Under LTO each linker gets other code, so another's success clears no compiler.
            is_audited_lto = trial.scenario.lto and trial.ending is Ending.RAN
            if is_audited_lto or not self._runs_with_another_linker(built, run):
                why = f"it fails its own checks: {' '.join([first.message, *first.details])}"
                return Trial(trial.scenario, trial.document, Ending.UNSOUND, why)
        return trial

    def _runs_with_another_linker(self, built: GeneratedBuild, run: Run) -> bool:
        """If not, the fault may be the compiler's, the loader's or the program's own."""
        model = FuzzTarget(Probes(ModelLinker(), self.probes.compiler), self.scratch)
        for other in (*self.peers, model):
            if other.fitted(built.scenario) == built.scenario:
                links = built.link(other.probes.linker)
                if all(link.output for link in links.values()):
                    seen = _run(run, built.build)
                    if not (seen.findings or seen.unchecked_facts):
                        return True
        return False


def try_on_all(targets: Sequence[FuzzTarget], scenario: Generated) -> list[list[Trial]]:
    """For each linker: the scenario, and if it ran as predicted, the same with its `change`."""
    scratch, compiler = targets[0].scratch, targets[0].probes.compiler
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        built = cache(lambda fitted: build_of(fitted, Path(folder), compiler))

        def trials(target: FuzzTarget) -> list[Trial]:
            fitted = target.fitted(scenario)
            if isinstance(scenario, Program):
                try:
                    return [target.try_on(built(fitted))]
                except BuildError as error:  # Not every compiler has every feature.
                    return [Trial(fitted, document_of(fitted), Ending.UNSOUND, str(error))]
            first, change = target.try_on(built(fitted)), scenario.change
            if (
                first.ending is Ending.RAN
                and not first.findings
                and change
                and target.takes(change)
            ):
                return [first, target.try_on(built(target.fitted(scenario.changed())))]
            return [first]

        return [trials(target) for target in targets]


def stated(
    built: GeneratedBuild, links: Mapping[str, Link], dialect: Dialect
) -> tuple[Document, dict[str, Prediction]]:
    """The spec's `expect` and `run`, and the predictions up to the first link with no output."""
    predictions: dict[str, Prediction] = {}
    for step in built.build.steps:
        prediction = predictions[step.output] = built.predict(step, dialect)
        if isinstance(prediction, Plan) and prediction.unknowns and not built.checks_itself:
            return {}, predictions
        if isinstance(prediction, Plan | LinkFailed) and prediction.errors:
            is_wrapping = any(word.startswith("--wrap") for word in step.arguments)
            error = _error_fact(prediction, may_name_symbol=not is_wrapping)
            return {"expect": {step.output: {"error": error}}}, predictions
        if links[step.output].output is None:
            return {}, predictions
        if isinstance(prediction, Unsupported) and not built.checks_itself:
            return {}, predictions
    plans = {name: plan for name, plan in predictions.items() if isinstance(plan, Plan)}
    return built.facts(plans), predictions


def _error_fact(prediction: Plan | LinkFailed, may_name_symbol: bool) -> dict[str, str]:
    """A linker may stop at the first error that it meets. So the symbol is stated only if the link
    has no error about another symbol, which only a whole plan can show."""
    first, *others = prediction.errors
    if (
        may_name_symbol
        and first.symbol
        and first.kind in _ERRORS_THAT_NAME_A_SYMBOL
        and isinstance(prediction, Plan)
        and all(other.symbol == first.symbol for other in (*others, *prediction.permitted_errors))
        and not RelocationScan(prediction, distinct_uses(prediction)).errors
    ):
        return {"kind": first.kind.value, "symbol": first.symbol}
    return {"kind": first.kind.value}


def _examine(
    built: GeneratedBuild, links: Mapping[str, Link], dialect: CandidateDialect, linker: Linker
) -> Trial:
    scenario, build, document = built.scenario, built.build, built.document
    facts, predictions = stated(built, links, dialect)
    # In a spec, a link that must fail has to be the last.
    steps = list(document["link"].items())
    steps = steps[: list(document["link"]).index(list(predictions)[-1]) + 1]
    document = document | {"link": dict(steps)} | facts
    unrun = Spec.model_validate(document | {"run": None}) if "expect" in facts else built.spec
    made = {name: link for name, link in links.items() if name in predictions}
    found = examine(
        unrun, build, made, dialect, linker=linker, predicted=predictions, is_known=lambda _: True
    )
    findings, ending, why = [*found.contradictions, *found.seen.findings], Ending.UNJUDGED, ""
    if build.steps[-1].output in found.audits:
        ending = Ending.AUDITED
    elif any(each.error for each in unrun.expect.values()):
        ending = Ending.REFUSED
    if "run" in facts and not findings and (ending is Ending.AUDITED or built.checks_itself):
        seen = _run(Run.model_validate(facts["run"]), build)
        findings = seen.findings
        if ending is Ending.AUDITED and not seen.unchecked_facts:
            ending = Ending.RAN
    unchecked = found.seen.messages(*CODES[Verdict.PARTIAL])
    if ending in (Ending.UNJUDGED, Ending.REFUSED):
        why = next((reason.message for reason in reversed(found.seen.reasons)), "")
    elif unchecked and not found.seen.messages(*CODES[Verdict.SKIP]):
        ending, why = Ending.PARTIAL, unchecked[0]
    rules = frozenset(rule for each in predictions.values() for rule in exercised(each))
    audited = found.audits if isinstance(scenario, Program) else {}
    references = {name: references_in(found.plans[name]) for name in audited}
    around = dict(pair for finding in findings for pair in _circumstances(finding, found).items())
    return Trial(scenario, document, ending, why, rules, references, around, findings=tuple(around))


def _circumstances(finding: Finding, found: ElfExamination) -> dict[Finding, Circumstances]:
    """A finding that comes from no audit and no stated fact is about the last link examined."""
    audited = (
        name
        for name, audit in found.audits.items()
        for own in audit.findings
        if finding in (own, replace(own, message=f"{name}: {own.message}"))
    )
    stating = (name for name in found.predictions if (finding.fact or "").startswith(f"{name}."))
    name = next(chain(audited, stating), list(found.predictions)[-1])
    context = [found.build.cpu, *(["lto"] if found.spec.lto else [])]
    arguments = found.links[name].step.own_arguments
    return circumstances_of(finding, arguments, found.predictions[name], context)


def _run(run: Run, build: Build) -> Observations:
    """Try a plain process first. The full runner is slower, and is needed only if that fails."""
    folder, program = build.folder, build.steps[-1].output
    launch = Launch(folder, program, {"LD_LIBRARY_PATH": ".", **run.env})
    if build.cpu == HOST_ARCH:
        done = run_process(launch.argv, folder, seconds=LIMITS.cpu_seconds, env=launch.env)
        if (done.status, done.stdout) == (run.exit, (run.stdout or "").encode()):
            return Observations()
    trace = run_natively(launch)
    # The host may have no qemu-user for this CPU, and qemu may itself be wrong.
    if trace.abstained or (
        trace.stand_in and check_behaviour(run, program, trace, folder).findings
    ):
        emulated = emulate(launch, start=under_either_loader)
        if trace.abstained or not (emulated.abstained or emulated.ending.kind == "stopped"):
            trace = emulated
    return check_behaviour(run, program, trace, folder)
