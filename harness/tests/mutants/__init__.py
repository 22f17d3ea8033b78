"""Linkers with one fault each, to measure what a set of tests can catch.

`MUTANTS[name].linker` is a `Linker` that costs no more to call than a sound one, and
`MUTANTS[name].sound` is the same linker without the fault. The faults are listed in `faults/`.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import yaml

from linkspec.toolchain.linker import Linker, ModelLinker, find_linker
from mutants.planting import Edit, PlantedLinker
from mutants.wrapping import GNU_LD, Tampering, WrappedLinker

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Mutant:
    name: str
    area: str
    fault: str
    change: Edit | Tampering

    @cached_property
    def sound(self) -> Linker:
        return ModelLinker() if isinstance(self.change, Edit) else find_linker(GNU_LD)

    @cached_property
    def linker(self) -> Linker:
        if isinstance(self.change, Edit):
            return PlantedLinker(self.name, (self.name,), edit=self.change)
        return WrappedLinker(self.name, (self.name,), real=self.sound, tampering=self.change)


def _read() -> dict[str, Mutant]:
    mutants = {}
    for path in sorted(FOLDER.glob("faults/*.yaml")):
        for area, faults in yaml.load(path.read_bytes(), yaml.CSafeLoader).items():
            for name, fields in faults.items():
                assert name not in mutants, f"two faults are called {name}"
                fault = fields.pop("fault")
                change = Edit(**fields) if "file" in fields else Tampering(**fields)
                mutants[name] = Mutant(name, area, fault, change)
    return mutants


MUTANTS = _read()
