"""The build folder of a generated scenario, which is either assembly or a program in C and C++."""

import tempfile
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from linkmodel.link.plan import Plan
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.elf.backend import BACKEND, Prediction
from linkspec.generate.assemble import assemble, with_archives_made
from linkspec.generate.behaviour import predict_output
from linkspec.generate.contents import UNWANTED
from linkspec.generate.programs.program import Program
from linkspec.generate.programs.render import render_program
from linkspec.generate.render import Document, render
from linkspec.generate.scenario import Scenario
from linkspec.spec.format import Spec
from linkspec.toolchain.build import Build, prepare
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import Link, make_links
from linkspec.toolchain.steps import Step

Generated = Scenario | Program


def document_of(scenario: Generated) -> Document:
    return render_program(scenario) if isinstance(scenario, Program) else render(scenario)


class GeneratedBuild(ABC):
    """Several linkers use one folder in turn, and share its objects. They also share the plan of a
    link that reads no linker's output, if their dialects give the same answers for it."""

    checks_itself = False
    """The program must run rightly whatever the plans say, so it is run even without them."""

    def __init__(self, scenario: Generated, scratch: Path, compiler: Compiler) -> None:
        """Makes a folder in `scratch`, and leaves it there. Raises BuildError."""
        self.scenario, self.document = scenario, document_of(scenario)
        self.spec = Spec.model_validate(self.document)
        self.build = self._compile(Path(tempfile.mkdtemp(dir=scratch)).resolve(), compiler)
        self._plans: dict[Step, list[tuple[dict[str, str], Plan]]] = defaultdict(list)

    @abstractmethod
    def _compile(self, folder: Path, compiler: Compiler) -> Build: ...

    @abstractmethod
    def facts(self, plans: Mapping[str, Plan]) -> Document:
        """The spec's `expect` and `run`, given that every link succeeds with these plans."""

    def link(self, linker: Linker) -> dict[str, Link]:
        for step in self.build.steps:  # Otherwise `-l` might find the last linker's output.
            with suppress(OSError):
                (self.build.folder / step.output).unlink()
        return make_links(self.build, linker)

    def predict(self, step: Step, dialect: Dialect) -> Prediction:
        for answers, plan in self._plans[step]:
            if all(dialect(choice) == answer for choice, answer in answers.items()):
                return replace(plan, dialect=dialect)
        asked: dict[str, str] = {}
        made = BACKEND.predict(
            step, self.build, lambda choice: asked.setdefault(choice, dialect(choice))
        )
        if not isinstance(made, Plan):
            return made
        reads_output = made.libraries or any(file.name in self.spec.steps for file in made.objects)
        if not (reads_output or step.lto_prefix):
            self._plans[step].append((asked, made))
        return replace(made, dialect=dialect)


class ScenarioBuild(GeneratedBuild):
    scenario: Scenario

    def _compile(self, folder: Path, compiler: Compiler) -> Build:
        return assemble(self.spec, folder, compiler)

    def facts(self, plans: Mapping[str, Plan]) -> Document:
        absent = {name: {"sections": gone} for name, plan in plans.items() if (gone := _gone(plan))}
        facts: Document = {"expect": absent} if absent else {}
        if (output := predict_output(self.scenario, plans)) is not None:
            facts["run"] = {"exit": 0, "stdout": output}
        return facts


def _gone(plan: Plan) -> dict[str, str]:
    given = {section.name for file in plan.objects for section in file.sections}
    gone = given - {section.name for section in plan.live}
    return {name: "absent" for name in UNWANTED if name in gone}


class ProgramBuild(GeneratedBuild):
    scenario: Program
    checks_itself = True

    def _compile(self, folder: Path, compiler: Compiler) -> Build:
        build = with_archives_made(prepare(self.spec, folder, compiler))
        self._inputs = set(folder.iterdir())
        return build

    def link(self, linker: Linker) -> dict[str, Link]:
        for path in set(self.build.folder.iterdir()) - self._inputs:
            with suppress(OSError):  # Otherwise the last linker's LTO objects would be audited.
                path.unlink()
        return super().link(linker)

    def facts(self, plans: Mapping[str, Plan]) -> Document:
        if "-fsanitize=address" in self.scenario.flags:
            # The search for leaks needs ptrace, and some features define a name twice on purpose.
            options = "detect_leaks=0:detect_odr_violation=0"
            return {"run": {"exit": 0, "env": {"ASAN_OPTIONS": options}}}
        return {"run": {"exit": 0}}


def build_of(scenario: Generated, scratch: Path, compiler: Compiler) -> GeneratedBuild:
    kind = ProgramBuild if isinstance(scenario, Program) else ScenarioBuild
    return kind(scenario, scratch, compiler)
