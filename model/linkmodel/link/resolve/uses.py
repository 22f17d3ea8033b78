"""The relocations of a link in the form that the plan's checks use.

A *use* is one way in which one section refers to one symbol. A large link has hundreds of thousands
of uses, but few kinds of them. So a check looks at one example of each kind, and goes through the
others only if that example fails.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from linkmodel.arch.table import Base, Range, RelocationType
from linkmodel.formats.elf.abi import SHF, STB, STT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import Numbers
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.use_kinds import Extremes, sort_into_kinds
from linkmodel.link.symbols import Kind, ResolvedSymbol

LARGE_ADDEND = 2**24

_NO_SITES = np.zeros(0, np.int64)
_CONSTANT, _WEAK = (Kind.ABSOLUTE, Kind.UNDEFINED), STB.WEAK.value

_RULES = {
    ErrorKind.NEEDS_PIC: "relocation.needs-pic",
    ErrorKind.OVERFLOW: "relocation.overflow",
    ErrorKind.PROTECTED: "visibility.protected",
    ErrorKind.TLS_MISMATCH: "resolution.tls-matches",
    ErrorKind.DISCARDED: "comdat.no-reference-to-dropped",
    ErrorKind.BAD_INPUT: "link.input-is-valid",
}


class Use(NamedTuple):
    section: Section
    row: RelocationType
    target: ResolvedSymbol
    addend: int
    offset: int
    is_weak: bool = False
    """Its own object refers to the name weakly, whatever other objects do."""

    @property
    def is_at_run_time(self) -> bool:
        """False in debug and unwind data, which may harmlessly refer to what was dropped."""
        return self.section.is_loaded and not is_eh_frame(self.section)

    @property
    def is_writable(self) -> bool:
        return bool(self.section.flags & SHF.WRITE)

    def error(self, kind: ErrorKind, why: str, certain: bool = True, rule: str = "") -> LinkError:
        """Returns an error at this use. `certain` means that no output could be right, and
        otherwise the error is only permitted."""
        definition = self.target.definition
        where = f" in {definition.file}" if definition.file not in ("", self.section.file) else ""
        message = f"{self.section}: {self.row.name} against {self.target.name}{where} {why}"
        symbol = None if definition.type == STT.SECTION else self.target.name or None
        error = LinkError(kind, rule or _RULES[kind], message, symbol, self.section)
        return error if certain else error.permitted()

    def permitted_error(self, kind: ErrorKind, why: str) -> LinkError:
        return self.error(kind, why, certain=False)


class Alike(NamedTuple):
    """The uses of one kind. `use_kinds` says what they have in common."""

    example: Use
    """The first of them."""
    extremes: Extremes
    sites: Numbers


class Uses:
    """Some kinds of use. Iterating yields every distinct use of those kinds, in link order."""

    def __init__(self, plan: Plan, kinds: Sequence[Alike]) -> None:
        self.plan, self.kinds = plan, kinds
        self.examples = [kind.example for kind in kinds]

    def where(self, holds: Callable[[Use], object]) -> "Uses":
        """`holds` sees only the examples, so it must depend only on what a kind has in common."""
        return Uses(self.plan, [kind for kind in self.kinds if holds(kind.example)])

    @property
    def sites(self) -> Numbers:
        return np.sort(np.concatenate([_NO_SITES, *(kind.sites for kind in self.kinds)]))

    def __iter__(self) -> Iterator[Use]:
        return distinct_at(self.plan, self.sites) if self.kinds else iter(())


def distinct_uses(plan: Plan) -> Uses:
    """Returns the uses in live sections. In unloaded ones, only those of undefined names count."""
    firsts, extremes, sites = sort_into_kinds(plan)
    examples = (use for use, _ in _uses_at(plan, firsts))
    return Uses(plan, list(map(Alike, examples, extremes, sites)))


def distinct_at(plan: Plan, sites: Numbers) -> Iterator[Use]:
    """Yields the uses at these sites, without repeats that differ only in an unimportant addend."""
    seen = set()
    for use, identity in _uses_at(plan, sites):
        is_constant = use.target.definition.kind in _CONSTANT
        addend_matters = is_constant or abs(use.addend) >= LARGE_ADDEND
        key = identity, addend_matters and use.addend, _is_particular(use.row) and use.offset
        if key not in seen:
            seen.add(key)
            yield use


def _uses_at(plan: Plan, sites: Numbers) -> Iterator[tuple[Use, tuple[int, int, int]]]:
    """Yields the use at each site, with the numbers of its section, its type and its symbol."""
    inputs, rows = plan.inputs, plan.arch.relocations
    first_symbol = dict(zip(inputs.objects, inputs.first_symbol.tolist(), strict=False))
    columns = (column[sites].tolist() for column in inputs.sites)
    for number, offset, kind, symbol, addend in zip(*columns, strict=True):
        section = inputs.all_sections[number]
        file = plan.live[section]
        index = symbol - first_symbol[file]
        target, is_weak = plan.targets[file][index], file.symbols[index].bind == _WEAK
        yield Use(section, rows[kind], target, addend, offset, is_weak), (number, kind, symbol)


def _is_particular(row: RelocationType) -> bool:
    """Whether the exact place and addend may decide if the value fits this type's field."""
    if row.immediate and row.immediate.align > 1 and row.base is Base.ZERO:
        return True
    return row.range is not Range.WRAPS and 1 << row.width <= LARGE_ADDEND
