"""Whether a relocation in the output of `-r` denotes what the input's did.

A global must still go by its name, as a later link may replace it. A local may go by any symbol
and addend that lead to the same place.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cache

from linkmodel.arch.shrinking import shrinking_of
from linkmodel.formats.elf.abi import SHF, SHN, STB, STT
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.tables import unloaded_search
from linkspec.backends.elf.audit.tables.unloaded_search import Outcome, Place, Reaches, Search
from linkspec.backends.elf.audit.tally import Fault, Faults

RULE = "partial.keeps-meaning"


class PartialReader:
    def __init__(self, plan: Plan, output: ElfFile, search: Search) -> None:
        self.plan, self.output, self.search = plan, output, search
        self._may_shrink = cache(self._has_slack)
        self.at: dict[tuple[int, int], list[Relocation]] = defaultdict(list)
        for section in output.sections:
            for relocation in section.relocations:
                self.at[section.number, relocation.offset].append(relocation)

    def read(self, section: Section, place: Place, relocation: Relocation) -> Outcome:
        file = self.plan.live[section]
        symbol, target = file.symbols[relocation.symbol], self.plan.targets[file][relocation.symbol]
        home = file.section_of(symbol)
        if symbol.bind == STB.LOCAL and home and home not in self.plan.live:
            return "their target was dropped"
        kind = self.plan.arch.relocation_name(relocation.type)
        site = f"{section}+{relocation.offset:#x}  {target.name}{relocation.addend:+#x}  ({kind})"
        kept = self.at.get((place.section.number, place.offset + relocation.offset), ())
        found = next((r for r in kept if self.plan.arch.relocation_name(r.type) == kind), None)
        if found is None:
            return Fault(RULE, "lost", site, ("the output has no such relocation there",))
        became = self.output.symbols[found.symbol]
        shown = f"{self.output.symbol_name(found.symbol)}{found.addend:+#x}"
        fault = Fault(RULE, "target", site, (f"became {shown}, which is something else",))
        if symbol.bind != STB.LOCAL:
            is_same = became.bind != STB.LOCAL and became.name.partition("@")[0] == target.name
            return None if is_same and found.addend == relocation.addend else fault
        is_alike = (became.type == STT.GNU_IFUNC) == (symbol.type == STT.GNU_IFUNC)
        if became.bind != STB.LOCAL or not is_alike:
            return fault
        if home is None:
            is_same = became.value + found.addend == symbol.value + relocation.addend
            return None if is_same and became.shndx in (SHN.UNDEF, SHN.ABS) else fault
        return self.compare(home, (symbol, relocation.addend), (became, found.addend), fault)

    def compare(
        self, home: Section, before: tuple[Symbol, int], after: tuple[Symbol, int], fault: Fault
    ) -> Outcome:
        """Of a symbol and an addend in the input section `home`, and their like in the output."""
        packed = self.output.section_of(after[0])
        if packed is None:
            return fault
        own, host = self.search.expand(home), self.search.expand(packed)
        if own is None or host is None:
            return "their target is not compressed with zlib"
        is_label = before[0].type != STT.SECTION
        if is_label and before[1] != after[1] and self._may_shrink(home):
            why = "a later link moves a label as it deletes bytes, and leaves an addend as it is"
            return fault._replace(details=(*fault.details, why))
        if not is_mergeable(own):
            start = after[0].value + after[1] - before[0].value - before[1]
            return Reaches(home, Place(host, start), fault)
        offset, beyond = _entry_and_rest(*before)
        new_offset, new_beyond = _entry_and_rest(*after)
        if not is_mergeable(host):
            new_offset, new_beyond = new_offset + new_beyond - beyond, beyond
        elif _splitting(host) != _splitting(own):
            return fault._replace(details=(f"a later link would split {host.name} differently",))
        if not (entry := unloaded_search.merged_entry(own, offset)):
            return unloaded_search.OUTSIDE_ENTRIES
        is_same = new_offset >= 0 and host.data.startswith(entry, new_offset)
        return None if is_same and beyond == new_beyond else fault

    def _has_slack(self, section: Section) -> bool:
        shrinking = shrinking_of(self.plan.arch)
        return bool(shrinking and shrinking.slacks(section.data, section.relocations, 0))

    def strays(self) -> Faults:
        """Relocations that patch a firm section where its input has none."""
        patched = [sorted(r.offset for r in s.relocations if r.type) for s in self.output.sections]
        for section, (host, start) in self.search.firm.items():
            own = Counter(relocation.offset for relocation in section.relocations)
            size = self.search.plain(section).size
            offsets = patched[host.number]
            for offset in offsets[bisect_left(offsets, start) : bisect_left(offsets, start + size)]:
                own[offset - start] -= 1
                if own[offset - start] < 0:
                    message = f"{section}+{offset - start:#x} has gained a relocation"
                    yield Fault(RULE, "stray", message)


def _splitting(section: Section) -> tuple[int, int]:
    return section.flags & SHF.STRINGS, section.entsize or 1


def _entry_and_rest(symbol: Symbol, addend: int) -> tuple[int, int]:
    """A section symbol's addend picks the merged entry. Another's is added after the merging."""
    return (symbol.value + addend, 0) if symbol.type == STT.SECTION else (symbol.value, addend)
