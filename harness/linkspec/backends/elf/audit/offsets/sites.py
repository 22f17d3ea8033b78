"""The relocations of placed sections as columns, and the outcome of checking each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from linkmodel.arch.table import Arch, RelocationType
from linkmodel.formats.elf.elf_class import ABI_TYPE_BITS
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.tables import Flags, Numbers, unsigned, wrapped
from linkmodel.link.columns import InputColumns, numbers, of_types
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.backends.elf.audit.offsets.hosts import Place
from linkspec.backends.elf.audit.tally import Fault

BATCH = 1 << 16
"""About so many sites are read at a time, which keeps their columns in the processor's cache."""

_UNKNOWN_TYPE = 1 << 20


class Sites(NamedTuple):
    placed: Sequence[tuple[Section, Place]]
    """A section may be listed more than once, to try several places."""
    owner: Numbers
    """For each site, the index of its section in `placed`."""
    offset: Numbers
    type: Numbers
    symbol: Numbers
    addend: Numbers
    host: Numbers
    position: Numbers
    """The offset of each site's field in its host."""

    @classmethod
    def of(cls, inputs: InputColumns, placed: Sequence[tuple[Section, Place]]) -> "Sites":
        """All the sites of these sections."""
        rows = inputs.sites_of(numbers(inputs.number_of[section] for section, _ in placed))
        return cls.at(inputs, placed, rows, [len(section.relocations) for section, _ in placed])

    @classmethod
    def at(
        cls,
        inputs: InputColumns,
        placed: Sequence[tuple[Section, Place]],
        rows: Numbers,
        counts: list[int],
    ) -> "Sites":
        """The sites with these indexes in `inputs.sites`. `counts` says how many each has."""
        sites, owner = inputs.sites, np.arange(len(placed)).repeat(counts)
        host = numbers(place.section.number for _, place in placed)[owner]
        start, offset = wrapped(place.offset for _, place in placed)[owner], sites.offset[rows]
        fields = sites.type[rows], sites.symbol[rows], sites.addend[rows]
        return cls(placed, owner, offset, *fields, host, start + offset)

    def section(self, site: int) -> Section:
        return self.placed[int(self.owner[site])][0]

    def place_name(self, site: int) -> str:
        return f"{self.section(site)}+{unsigned(self.offset[site]):#x}"

    def name(self, plan: Plan, site: int) -> str:
        target, kind = target_of(plan, self.symbol[site]), int(self.type[site])
        wanted = f"{target.name}{self.addend[site]:+#x}"
        return f"{self.place_name(site)}  {wanted}  ({plan.arch.relocation_name(kind)})"


Describe = Callable[[int], Fault]
"""Describes the fault of the site with this index."""


class Reaches(NamedTuple):
    """Each of these sites is right if an input section starts at a certain place."""

    sites: Numbers
    sections: Numbers
    hosts: Numbers
    """NONE for any host that has the section's name."""
    starts: Numbers
    otherwise: Describe


class Reading:
    """The outcomes for some sites. The first outcome given to a site stands, and a site that is
    given none is right."""

    def __init__(self, count: int) -> None:
        self.is_open = np.ones(count, bool)
        self.unchecked: list[tuple[Numbers, str]] = []
        self.wrong: list[tuple[Numbers, Describe]] = []
        self.reaches: list[Reaches] = []
        self.entries: list[tuple[Numbers, Numbers]] = []
        """The merged entries and relocation records that were checked along with the sites: their
        starts in `Hosts.data`, and their sizes."""

    def _close(self, flags: Flags) -> Numbers:
        sites = (flags & self.is_open).nonzero()[0]
        self.is_open[sites] = False
        return sites

    def accept(self, flags: Flags) -> None:
        self.is_open &= ~flags

    def leave(self, flags: Flags, why: str) -> None:
        if len(sites := self._close(flags)):
            self.unchecked.append((sites, why))

    def reject(self, flags: Flags, describe: Describe) -> None:
        if len(sites := self._close(flags)):
            self.wrong.append((sites, describe))

    def require(
        self, flags: Flags, sections: Numbers, hosts: Numbers, starts: Numbers, otherwise: Describe
    ) -> None:
        if len(sites := self._close(flags)):
            self.reaches.append(
                Reaches(sites, sections[sites], hosts[sites], starts[sites], otherwise)
            )

    @property
    def wrong_sites(self) -> Numbers:
        return np.concatenate([numbers(()), *(sites for sites, _ in self.wrong)])

    def faults(self) -> Iterator[Fault]:
        wrong = {site: describe for sites, describe in self.wrong for site in sites.tolist()}
        return (wrong[site](site) for site in sorted(wrong))


Reader = Callable[[Sites], Reading]


def in_batches(sections: Iterable[Section]) -> Iterator[list[Section]]:
    batch: list[Section] = []
    count = 0
    for section in sections:
        batch.append(section)
        count += len(section.relocations)
        if count >= BATCH:
            yield batch
            batch, count = [], 0
    if batch:
        yield batch


def by_type(arch: Arch, types: Numbers) -> Iterator[tuple[RelocationType | None, Numbers]]:
    """Yield each relocation type with the indexes that have it. None stands for unknown types."""
    is_known = np.zeros(len(types), bool)
    for kind in np.bincount(np.minimum(types, _UNKNOWN_TYPE)).nonzero()[0].tolist():
        if row := arch.relocations.get(kind):
            is_own = types == kind
            is_known |= is_own
            yield row, is_own.nonzero()[0]
    if not is_known.all():
        yield None, (~is_known).nonzero()[0]


def for_each(values: Numbers, function: Callable[[int], int]) -> Numbers:
    """Apply a function to a column of section numbers, once per number. NONE gives zero."""
    table = np.bincount(values + 1, minlength=1)
    table[0] = 0
    distinct = table.nonzero()[0]
    table[distinct] = [function(value - 1) for value in distinct.tolist()]
    results: Numbers = table[values + 1]
    return results


def target_of(plan: Plan, symbol: int) -> ResolvedSymbol:
    """The resolved symbol, given its index among all the inputs' symbols."""
    file = int(plan.inputs.first_symbol.searchsorted(symbol, "right")) - 1
    return plan.targets[plan.objects[file]][int(symbol - plan.inputs.first_symbol[file])]


def field_size(row: RelocationType) -> int:
    return row.size


def abi_types(arch: Arch, types: Numbers) -> Numbers:
    """The ABI's numbers for these types, without the bits by which the model marks its variants."""
    bits = min(arch.relocation_format.type_bits, ABI_TYPE_BITS)
    return np.where(of_types(arch, bool, types), types & ((1 << bits) - 1), types)
