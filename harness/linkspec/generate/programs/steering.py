"""Measuring what the programs have covered, and choosing the next one so as to cover more.

A *combination* is a relocation type, the kind of symbol that it refers to, and an option of the
link. The first two are read from the plan of each audited link, so they are what the compiler
really emitted.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from random import Random
from typing import NamedTuple

from linkmodel.formats.elf.abi import SHF, STB, STT, STV
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.generate.programs.draw import draw_program, with_new_options
from linkspec.generate.programs.program import Module, Program
from linkspec.toolchain.compiler import Compiler

_PARENTS = 12
_CANDIDATES = 12
"""For a relink, this many sets of options are drawn for each of that many earlier programs."""


class Reference(NamedTuple):
    relocation: str
    symbol_kind: str


References = Mapping[str, frozenset[Reference]]
"""By the name of a link's output."""


def references_in(plan: Plan) -> frozenset[Reference]:
    """Those in the program's own live sections. The system's files have absolute paths."""
    used = {
        (relocation.type, file, relocation.symbol)
        for section, file in plan.live.items()
        if not file.name.startswith("/")
        for relocation in section.relocations
        if relocation.symbol
    }
    return frozenset(
        Reference(plan.arch.relocation_name(kind), _kind_of(plan, plan.targets[file][symbol]))
        for kind, file, symbol in used
    )


def _kind_of(plan: Plan, target: ResolvedSymbol) -> str:
    own = target.definition
    traits = {
        "local": own.bind == STB.LOCAL,
        "weak": own.bind == STB.WEAK or target.weak_reference,
        "unique": own.bind == STB.GNU_UNIQUE,
        "hidden": target.visibility == STV.HIDDEN,
        "protected": target.visibility == STV.PROTECTED,
        "preemptible": target.preemptible,
        "versioned": target.version,
        "copied": target in plan.copied,
        "canonical": target in plan.canonical,
        "merged": own.section and own.section.flags & SHF.MERGE,
        "function": own.type == STT.FUNC,
        "variable": own.type == STT.OBJECT,
        "ifunc": own.type == STT.GNU_IFUNC,
        "thread-local": own.is_thread_local,
    }
    return " ".join([*(word for word, holds in traits.items() if holds), own.kind.value])


def _options_of(program: Program, module: Module) -> set[str]:
    """The kind of output counts as an option, and so does LTO."""
    kind = program.mode if module is program.main else "-shared"
    return {kind, *module.options, *(["-flto"] if program.lto else [])}


def _combinations(program: Program, references: References) -> Iterator[tuple[Reference, set[str]]]:
    for module in program.modules:
        options = _options_of(program, module)
        yield from ((reference, options) for reference in references.get(module.output, ()))


class Steering:
    """Draws the programs of one seed.

    Every other one is new. The rest are earlier programs, whose references are known, with the
    linker options that give the most combinations that have not been tried."""

    def __init__(self, seed: int, compiler: Compiler, is_steered: bool = True) -> None:
        self.seed, self.compiler, self.is_steered = seed, compiler, is_steered
        self.covered: dict[Reference, set[str]] = defaultdict(set)
        self._tried: dict[Reference, set[str]] = defaultdict(set)
        """Also those that a linker lacks or refuses, which would otherwise be chosen for ever."""
        self._earlier: list[tuple[Program, References]] = []

    def draw(self, number: int) -> Program:
        random = Random(f"{self.seed}/{number}")
        if not (self.is_steered and self._earlier and number % 2):
            return draw_program(random, self.compiler)
        parents = random.sample(self._earlier, min(_PARENTS, len(self._earlier)))
        candidates = (
            (with_new_options(random, parent), references)
            for parent, references in parents
            for _ in range(_CANDIDATES)
        )
        program, references = max(candidates, key=lambda candidate: self._gain(*candidate))
        for reference, options in _combinations(program, references):
            self._tried[reference] |= options
        return program.valid()

    def _gain(self, program: Program, references: References) -> int:
        combinations = _combinations(program, references)
        return sum(len(options - self._tried[reference]) for reference, options in combinations)

    def record(self, program: Program, references: References) -> None:
        if any(reference not in self.covered for each in references.values() for reference in each):
            self._earlier.append((program, references))
        for reference, options in _combinations(program, references):
            self.covered[reference] |= options
            self._tried[reference] |= options

    @property
    def count(self) -> int:
        return sum(map(len, self.covered.values()))

    def summary(self) -> str:
        relocations = {reference.relocation for reference in self.covered}
        kinds = {reference.symbol_kind for reference in self.covered}
        options = {option for each in self.covered.values() for option in each}
        return (
            f"Covered {self.count:,} combinations of {len(relocations)} relocation types, "
            f"{len(kinds)} kinds of symbol and {len(options)} options."
        )
