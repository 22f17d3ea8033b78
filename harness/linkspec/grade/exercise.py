"""An exercise is a case that has been compiled and qualified, once for a whole class."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from linkmodel.link.variance.dialect import pinned
from linkspec.backends.elf.backend import BACKEND, Prediction
from linkspec.results import Finding, Harm
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build
from linkspec.toolchain.steps import Step
from linkspec.toolchain.store import digest, digest_bytes

TABLE_FACTS = {"sections": "table.sections", "symbols": "table.symbols"}
"""The stated facts that only an output's own tables can show, with their rules."""

Requirements = frozenset[tuple[str, str]]
"""What cases ask of a linker, as pairs of a handout heading's key and an item under that
heading."""


@dataclass(frozen=True)
class Exercise:
    spec: Spec
    seed: str
    """The case's own seed, which reveals nothing about other cases."""
    build: Build
    """The prepared build, whose folder holds `files`."""
    files: Mapping[str, bytes]
    """All the files that a submission sees. They include no source, and do not name the case."""
    given: frozenset[str]
    """The outputs among `files`, which the model has already linked."""
    ignored: frozenset[str]
    tested: frozenset[str]
    """The rules that the case is about. They count even where they leave the program right."""
    charges_form: bool
    startup_options: tuple[str, ...] | None
    """gcc's options if gcc adds the start-up code, or else None. The submission is not given
    them."""
    dialects: tuple[Mapping[str, str], ...] = ()
    """The valid dialects that link this case differently."""
    requirements: Requirements = frozenset()
    features: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()
    """The names of files and symbols, which are masked when a linker's messages are compared."""
    predictions: dict[int, dict[str, Prediction]] = field(default_factory=dict, compare=False)
    """The model's plans, by index into `dialects`. Each worker computes its own, once."""

    @property
    def must_fail(self) -> bool:
        outcomes = (self.spec.expect, *(branch.expect for branch in self.spec.when))
        return any(facts.error for expect in outcomes for facts in expect.values())

    @property
    def asked_steps(self) -> list[Step]:
        """The links that the submission makes."""
        return [s for s in self.build.steps if not s.is_archive and s.output not in self.given]

    def arguments_of(self, step: Step) -> tuple[str, ...]:
        """Return the submission's arguments for a step, before the rubric's adapter is applied."""
        if self.startup_options is None:
            return step.arguments
        return ("-o", step.output, *step.own_arguments[len(self.startup_options) :])

    def counts(self, finding: Finding) -> bool:
        """Whether a finding costs this case's points."""
        is_charged = finding.harm is Harm.PROGRAM or finding.rule in self.tested
        is_charged |= self.charges_form and finding.harm is Harm.FORM
        return is_charged and finding.rule not in self.ignored

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything in the case that an outcome depends on."""
        return digest(
            self.spec.model_dump(mode="json", exclude={"sources"}, warnings=False),
            {name: digest_bytes(data) for name, data in self.files.items()},
            [step.arguments for step in self.build.steps],
            (sorted(self.ignored), sorted(self.tested), self.charges_form, self.startup_options),
            self.dialects,
        )

    def predicted(self, number: int) -> dict[str, Prediction]:
        """Return the plans up to the submission's first link. Later links may read its output."""
        if number not in self.predictions:
            plans = self.predictions[number] = {}
            dialect = pinned(self.dialects[number])
            for step in (step for step in self.build.steps if not step.is_archive):
                plans[step.output] = BACKEND.predict(step, self.build, dialect)
                if step.output not in self.given:
                    break
        return self.predictions[number]

    def sources(self) -> dict[str, bytes]:
        return {name: source.content() for name, source in self.spec.sources.items()}


def lay_files(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        if "/" in name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
