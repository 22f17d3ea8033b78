"""Decides whether a record has the same target as an input's relocation.

The record may name the same global symbol, or any symbol and addend that lead to the same place.
"""

from functools import cached_property

import numpy as np

from linkmodel.arch.table import Base, Effect, Operand
from linkmodel.formats.elf.abi import PT, SHN, STT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.elf.tables import NONE, Flags, Numbers, wrapped
from linkmodel.link.columns import InputColumns, numbers
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.emitted.locations import Locations, Records
from linkspec.backends.elf.audit.offsets.finder import Finder
from linkspec.backends.elf.audit.offsets.merged import Entries
from linkspec.backends.elf.audit.offsets.sites import by_type, for_each

WRONG, RIGHT, UNKNOWN = range(3)

_SECTION = STT.SECTION.value
_PLAIN = (Base.ZERO, Base.PLACE, Base.PAGE)


class Targets:
    def __init__(
        self, plan: Plan, image: Image, finder: Finder, locations: Locations, records: Records
    ) -> None:
        self._plan, self._finder, self._locations, self._records = plan, finder, locations, records
        self._symbols = symbols = InputColumns([finder.hosts.file]).symbols
        self._hosts = np.maximum(symbols.section, 0)
        tls, is_loaded = image.segment(PT.TLS), [s.is_loaded for s in finder.hosts.file.sections]
        origins = np.where(is_loaded, 0, locations.origins)[self._hosts]
        origins[symbols.type == STT.TLS.value] = wrapped([tls.vaddr if tls else 0])
        self._values = symbols.value + origins
        """Each output symbol's location."""
        # A section's symbol stands for its start, though lld 22 may give it another value.
        is_section = symbols.type == _SECTION
        self._values[is_section] = locations.origins[self._hosts[is_section]]

    @cached_property
    def _names(self) -> tuple[Numbers, Numbers]:
        """Number the global names, and return each input symbol's number and each output
        symbol's."""
        targets = self._plan.target_columns
        ids = {target.name: n for n, target in enumerate(targets.names)}
        old = numbers((*(ids[target.name] for target in targets.names), NONE))[targets.name]
        symbols = self._finder.hosts.file.symbols
        return old, numbers(ids.get(symbol.name.partition("@")[0], NONE) for symbol in symbols)

    def compare(self, sites: Numbers, chosen: Numbers, extra: int = 0) -> Numbers:
        """Return RIGHT, WRONG or UNKNOWN for each site and its chosen record.

        `extra` is added to the sites' addends first."""
        plan, records, locations = self._plan, self._records, self._locations
        old, new = plan.inputs.sites.symbol[sites], records.symbol[chosen]
        targets = plan.target_columns
        homes, values = targets.section[old], targets.value[old]
        addends, new_addends = plan.inputs.sites.addend[sites] + extra, records.addend[chosen]
        is_label, is_placed = targets.type[old] != _SECTION, locations.is_known[homes]
        is_global = targets.name[old] != NONE
        rest = addends * is_label
        wanted = locations.of(homes, values + addends - rest) + rest
        is_name = is_global & (self._names[0][old] == self._names[1][new])
        # An IFUNC may be given the address of its PLT entry.
        has_address = is_placed & (targets.type[old] != STT.GNU_IFUNC.value)
        is_name |= self._is_same_local_ifunc(old, new)
        is_defined = self._symbols.shndx[new] != SHN.UNDEF.value
        is_name &= ~has_address | ~is_defined | (self._values[new] == wanted - addends)
        is_merged = for_each(np.where(is_placed, NONE, homes), self._is_merged) != 0
        reached = self._values[new] + new_addends

        if plan.arch.relocation_format.has_addends:
            is_right = (is_name & (addends == new_addends)) | (is_placed & (reached == wanted))
            is_constant = ~is_global & (homes == NONE)
            is_right |= is_constant & (reached == values + addends)
            own = (is_merged & ~is_right).nonzero()[0]
            is_right[own] = self._has_entry(
                homes[own], (values + addends - rest)[own], (reached - rest)[own]
            )
        else:  # The addend was in the field, which the linker has overwritten.
            start = locations.of(homes, values)
            outputs = self._finder.hosts.file.sections
            sizes = wrapped(host.size for host in outputs)[self._hosts[new]]
            distances = locations.of(homes, 0 * homes) - self._values[new]
            is_its_section = self._symbols.type[new] == _SECTION
            is_its_section &= (distances >= 0) & (distances <= sizes)
            is_right = is_name | (is_placed & (is_its_section | (self._values[new] == start)))
            is_constant = is_merged = np.zeros(len(sites), bool)
            own = (~is_right & ~is_placed & ~is_global & (homes != NONE)).nonzero()[0]
            is_right[own] = self._has_family(homes[own], self._hosts[new[own]])

        is_gone = (homes != NONE) & ~plan.is_live[homes]
        is_sure = is_placed | is_constant | is_merged | (is_global & ~is_gone)
        outcomes = np.where(is_right, RIGHT, np.where(is_sure, WRONG, UNKNOWN))
        own = (~is_right & ~is_placed & ~is_gone & (homes != NONE)).nonzero()[0]
        outcomes[own[self._gives_field(chosen[own], reached[own]) & ~is_merged[own]]] = RIGHT
        return outcomes

    def _is_same_local_ifunc(self, old: Numbers, new: Numbers) -> Flags:
        """Match local IFUNC symbols by name, because the output may put one at its PLT entry."""
        inputs, targets = self._plan.inputs, self._plan.target_columns
        output = self._finder.hosts.file
        is_same: Flags = (targets.type[old] == STT.GNU_IFUNC.value) & (targets.name[old] == NONE)
        for at in is_same.nonzero()[0].tolist():
            is_same[at] = inputs.names(old[at : at + 1]) == [output.symbols[new[at]].name]
        return is_same

    def _is_merged(self, number: int) -> bool:
        section = self._finder.expand(self._plan.inputs.all_sections[number])
        return bool(section and self._plan.is_live[number] and is_mergeable(section))

    def _has_entry(self, homes: Numbers, offsets: Numbers, reached: Numbers) -> Flags:
        """Whether each record reaches a copy of its merged entry.

        A reference that points outside all entries has no agreed meaning, and is accepted."""
        if not len(homes):
            return np.zeros(0, bool)
        entries, hosts = Entries(self._finder, homes, offsets), self._locations.host_of(reached)
        within = reached - self._locations.origins[hosts]
        is_there = entries.are_at(np.arange(len(homes)), np.maximum(hosts, 0), within)
        return is_there | (entries.sizes <= 0)

    def _has_family(self, homes: Numbers, hosts: Numbers) -> Flags:
        """Whether each output section has a name that its input section would usually go into."""
        inputs, outputs = self._plan.inputs.all_sections, self._finder.hosts.file.sections
        pairs = zip(homes.tolist(), hosts.tolist(), strict=True)
        return np.fromiter(
            (host and inputs[n].name.startswith(outputs[host].name) for n, host in pairs), bool
        )

    def _gives_field(self, chosen: Numbers, reached: Numbers) -> Flags:
        """Whether applying each record gives the value in its field, which is already checked."""
        gives, places = np.zeros(len(chosen), bool), self._records.location[chosen]
        for row, own in by_type(self._plan.arch, self._records.type[chosen]):
            if (
                row
                and (row.operand, row.effect) == (Operand.SYMBOL, Effect.SET)
                and row.base in _PLAIN
            ):
                words = self._locations.words_at(places[own], row.size)
                gives[own] = (
                    row.insert(row.compute(reached[own], 0, places[own], 0), words) == words
                )
        return gives
