"""A scenario's build folder, and the work on it that does not depend on the linker.

Several linkers take their turns in one folder. They share the objects, and also the plan of each
link that reads nothing which a linker made, as long as their dialects agree on it.
"""

import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from linkmodel.link.plan import Plan
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.elf.backend import BACKEND, Prediction
from linkspec.generate.assemble import assemble
from linkspec.generate.render import render
from linkspec.generate.scenario import Scenario
from linkspec.spec.format import Spec
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import Link, make_links
from linkspec.toolchain.steps import Step


class Stage:
    def __init__(self, scenario: Scenario, scratch: Path, compiler: Compiler) -> None:
        """It makes a folder in `scratch`, and leaves it there. Raises BuildError."""
        self.scenario, self.document = scenario, render(scenario)
        self.spec = Spec.model_validate(self.document)
        self.build = assemble(self.spec, Path(tempfile.mkdtemp(dir=scratch)).resolve(), compiler)
        self._plans: dict[Step, list[tuple[dict[str, str], Plan]]] = defaultdict(list)

    def link(self, linker: Linker) -> dict[str, Link]:
        for step in self.build.steps:  # Or `-l` might find the last linker's work.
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
        if not made.libraries and all(file.name not in self.spec.steps for file in made.objects):
            self._plans[step].append((asked, made))
        return replace(made, dialect=dialect)
