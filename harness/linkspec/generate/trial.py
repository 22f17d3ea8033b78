"""Trying one scenario quickly: `as` for a compiler, the judge's examination, and one native run.

This only raises suspicions. Who is to blame is decided in `confirm`, by the judge itself.
"""

import shlex
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from linkmodel.link.command import Command
from linkmodel.link.dialect import Dialect
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.plan import Plan
from linkspec.audit.verdict_control import Control
from linkspec.dialect.probe import Probes
from linkspec.dialect.readings import Reading, readings
from linkspec.findings import Finding
from linkspec.generate.assemble import assemble
from linkspec.generate.behaviour import predict_output
from linkspec.generate.cause import Traits, traits_of
from linkspec.generate.exercised import exercised
from linkspec.generate.render import Document, last_output, render
from linkspec.generate.scenario import Scenario
from linkspec.generate.scripts import script_text
from linkspec.judge.examine import Prediction, examine, predict
from linkspec.run.behaviour_facts import check_behaviour
from linkspec.run.launch import Launch
from linkspec.run.native import run_natively
from linkspec.spec.format import Run, Spec
from linkspec.toolchain.build import Build
from linkspec.toolchain.usage import own_command
from linkspec.trial.links import Link, make_links

_NAMED = ("undefined", "duplicate")


@dataclass(frozen=True)
class Outcome:
    scenario: Scenario
    document: Document
    """The spec, with the outcome that the model predicts under this linker's dialect."""
    findings: tuple[Finding, ...] = ()
    rules: frozenset[str] = frozenset()
    ending: str = "audited"
    """How far it was checked: `ran`, `audited`, `refused` or `unjudged`."""
    dialect: Mapping[str, str] = field(default_factory=dict)

    @property
    def traits(self) -> Traits:
        return traits_of(self.document["link"].values(), self.document["sources"].values())


class Bench:
    """One linker, and what has been learnt of it."""

    def __init__(self, probes: Probes, scratch: Path) -> None:
        self.probes, self.scratch = probes, scratch
        self._takes: dict[str, bool] = {}

    def answer(self, choice: str) -> str | None:
        return self.probes.answer(choice).value

    def takes(self, option: str) -> bool:
        if option not in self._takes:
            command = own_command(tuple(shlex.split(option)), Path())
            control = Control(self.probes.linker.link, self.probes.compiler.arch, command)
            self._takes[option] = not (control.refused_options() or control.ignored_options())
        return self._takes[option]

    def reads_scripts(self) -> bool:
        if "-T" not in self._takes:
            with tempfile.NamedTemporaryFile("w", dir=self.scratch) as script:
                print(script_text(["plain"]), file=script, flush=True)
                control = Control(self.probes.linker.link, self.probes.compiler.arch, Command())
                self._takes["-T"] = control.works("-T", script.name) or not control.works()
        return self._takes["-T"]

    def try_both(self, scenario: Scenario) -> list[Outcome]:
        """The scenario, and if it ran as predicted, the same with its change."""
        first = self.try_one(scenario)
        change = scenario.change
        if first.ending != "ran" or first.findings or not change or not self.takes(change):
            return [first]
        return [first, self.try_one(scenario.changed())]

    def try_one(self, scenario: Scenario) -> Outcome:
        """Without the options that the linker lacks. Raises BuildError if it does not assemble."""
        lacking = tuple(option for option in scenario.options if not self.takes(option))
        scenario = scenario.with_options(drop=lacking)
        if scenario.settings.script and not self.reads_scripts():
            scenario = replace(scenario, settings=replace(scenario.settings, script=()))
        document = render(scenario)
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            build = assemble(
                Spec.model_validate(document), Path(folder).resolve(), self.probes.compiler
            )
            links = make_links(build, self.probes.linker)
            # As in the judge, a linker that hangs is not probed.
            hung = any(link.finished.stopped for link in links.values())
            outcomes = []
            for reading in readings((lambda _: None) if hung else self.answer):
                outcomes.append(_examine(scenario, document, build, links, reading))
                if hung or not outcomes[-1].findings:
                    return outcomes[-1]
        return outcomes[0]


def stated(
    scenario: Scenario, build: Build, dialect: Dialect
) -> tuple[Document, dict[str, Prediction]]:
    """A spec's `expect` or `run`, and the predictions up to the first link that gives nothing."""
    predictions: dict[str, Prediction] = {}
    for step in build.steps:
        prediction = predictions[step.output] = predict(step, build, dialect)
        if isinstance(prediction, Plan | LinkFailed) and prediction.errors:
            first, *others = prediction.errors
            # A linker may stop at the first error that it meets, so one of several is not named.
            doubts = prediction.doubts if isinstance(prediction, Plan) else ()
            is_alone = all(other.symbol == first.symbol for other in (*others, *doubts))
            is_renamed = any(word.startswith("--wrap") for word in step.arguments)
            is_named = first.symbol and is_alone and first.kind in _NAMED and not is_renamed
            error = {"kind": first.kind.value} | ({"symbol": first.symbol} if is_named else {})
            return {"expect": {step.output: {"error": error}}}, predictions
        if isinstance(prediction, Unsupported) or not (build.folder / step.output).exists():
            return {}, predictions
    plans = {name: plan for name, plan in predictions.items() if isinstance(plan, Plan)}
    output = predict_output(scenario, plans)
    return {} if output is None else {"run": {"exit": 0, "stdout": output}}, predictions


def _examine(
    scenario: Scenario,
    document: Document,
    build: Build,
    links: Mapping[str, Link],
    reading: Reading,
) -> Outcome:
    facts, predictions = stated(scenario, build, reading)
    # A link that must fail is a spec's last.
    steps = list(document["link"].items())
    steps = steps[: list(document["link"]).index(list(predictions)[-1]) + 1]
    document = document | {"link": dict(steps)} | facts
    spec = Spec.model_validate(document)
    made = {name: link for name, link in links.items() if name in predictions}
    unrun = spec.model_copy(update={"run": None})
    found = examine(unrun, build, made, reading, predicted=predictions, is_known=lambda _: True)
    findings, program = [*found.contradictions, *found.seen.findings], last_output(scenario)
    ending = "audited" if program in found.audits else "refused" if spec.expect else "unjudged"
    if spec.run and ending == "audited" and not findings:
        ending, findings = _run(spec.run, program, build.folder)
    rules = frozenset(rule for each in predictions.values() for rule in exercised(each))
    return Outcome(scenario, document, tuple(findings), rules, ending, reading.answered)


def _run(run: Run, program: str, folder: Path) -> tuple[str, list[Finding]]:
    trace = run_natively(Launch(folder, program, {"LD_LIBRARY_PATH": "."}))
    seen = check_behaviour(run, program, trace, folder)
    return "audited" if trace.abstained else "ran", seen.findings
