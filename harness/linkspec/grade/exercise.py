"""A case made ready once for a whole class."""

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
"""What cases ask of a linker. Each is the key of a heading in the handout, and an item under it."""


@dataclass(frozen=True)
class Exercise:
    spec: Spec
    seed: str
    """The case's own. It tells nothing of any other case."""
    build: Build
    """Its folder holds `files`."""
    files: Mapping[str, bytes]
    """All that a submission sees: no source, and nothing that names the case."""
    given: frozenset[str]
    """The linked outputs among `files`."""
    ignored: frozenset[str]
    tested: frozenset[str]
    """The rules that the case is about. They count even where they leave the program right."""
    charges_form: bool
    startup_options: tuple[str, ...] | None
    """If gcc adds the start-up code, its options, which the submission is not given."""
    dialects: tuple[Mapping[str, str], ...] = ()
    """The sound dialects that differ in how they link it."""
    requirements: Requirements = frozenset()
    features: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()
    """The files and symbols, which a linker's message may name."""
    predictions: dict[int, dict[str, Prediction]] = field(default_factory=dict, compare=False)
    """By position in `dialects`. Each worker fills its own, once."""

    @property
    def must_fail(self) -> bool:
        outcomes = (self.spec.expect, *(branch.expect for branch in self.spec.when))
        return any(facts.error for expect in outcomes for facts in expect.values())

    @property
    def asked_steps(self) -> list[Step]:
        """The links that the submission makes."""
        return [s for s in self.build.steps if not s.is_archive and s.output not in self.given]

    def arguments_of(self, step: Step) -> tuple[str, ...]:
        """What the submission is given, before its adapter."""
        if self.startup_options is None:
            return step.arguments
        return ("-o", step.output, *step.own_arguments[len(self.startup_options) :])

    def counts(self, finding: Finding) -> bool:
        is_charged = finding.harm is Harm.PROGRAM or finding.rule in self.tested
        is_charged |= self.charges_form and finding.harm is Harm.FORM
        return is_charged and finding.rule not in self.ignored

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all in the case that an outcome depends on."""
        return digest(
            self.spec.model_dump(mode="json", exclude={"sources"}, warnings=False),
            {name: digest_bytes(data) for name, data in self.files.items()},
            [step.arguments for step in self.build.steps],
            (sorted(self.ignored), sorted(self.tested), self.charges_form, self.startup_options),
            self.dialects,
        )

    def predicted(self, number: int) -> dict[str, Prediction]:
        """Up to the submission's first link. Later ones may read what that one wrote."""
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
