"""A use: one way in which one section refers to one target. The checks of a plan work on these."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from linkmodel.arch.table import Arch, Base, Range, RelocationType
from linkmodel.formats.elf.abi import SHF, STB, STT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.references import references
from linkmodel.link.symbols import Kind, ResolvedSymbol

LARGE_ADDEND = 2**24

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
    """Its own object refers to the name weakly, whatever others do."""

    @property
    def is_at_run_time(self) -> bool:
        """Debug and unwind data may point at what was dropped, and no harm is done."""
        return self.section.is_loaded and not is_eh_frame(self.section)

    @property
    def is_writable(self) -> bool:
        return bool(self.section.flags & SHF.WRITE)

    def error(self, kind: ErrorKind, why: str, certain: bool = True, rule: str = "") -> LinkError:
        """It is certain only if no output could be right. Otherwise it is permitted."""
        definition = self.target.definition
        where = f" in {definition.file}" if definition.file not in ("", self.section.file) else ""
        message = f"{self.section}: {self.row.name} against {self.target.name}{where} {why}"
        symbol = None if definition.type == STT.SECTION else self.target.name or None
        error = LinkError(kind, rule or _RULES[kind], message, symbol, self.section)
        return error if certain else error.permitted()

    def permitted_error(self, kind: ErrorKind, why: str) -> LinkError:
        return self.error(kind, why, certain=False)


def distinct_uses(plan: Plan) -> Iterator[Use]:
    """A large section repeats its uses thousands of times, with addends that change nothing."""
    rows, particular = plan.arch.relocations, _particular_types(plan.arch)
    absolute, undefined = Kind.ABSOLUTE, Kind.UNDEFINED
    for section, file in plan.live.items():
        table, is_loaded = plan.targets[file], section.is_loaded
        seen = set()
        for offset, number, index, addend in references(plan.arch, file, section):
            kind = table[index].definition.kind
            if is_loaded or kind is undefined:
                is_large = abs(addend) >= LARGE_ADDEND
                addend_matters = kind is absolute or kind is undefined or is_large
                key = number, index, addend_matters and addend, number in particular and offset
                if key not in seen:
                    seen.add(key)
                    is_weak = file.symbols[index].bind == STB.WEAK
                    yield Use(section, rows[number], table[index], addend, offset, is_weak)


@cache
def _particular_types(arch: Arch) -> frozenset[int]:
    return frozenset(number for number, row in arch.relocations.items() if _is_particular(row))


def _is_particular(row: RelocationType) -> bool:
    """Whether the field can hold its value may depend on the very place and addend."""
    if row.immediate and row.immediate.align > 1 and row.base is Base.ZERO:
        return True
    return row.range is not Range.WRAPS and 1 << row.width <= LARGE_ADDEND
