"""Sections that are not loaded, DWARF above all. Only section headers say where they are.

A linker may drop them, and may write what it likes for code that it dropped or folded.
"""

from collections import Counter, defaultdict
from functools import cache

from linkmodel.arch.table import Base, Effect, Operand
from linkmodel.formats.elf.abi import PT, SHF, SHT, STT
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.tables import unloaded_search
from linkspec.backends.elf.audit.tables.unloaded_search import Outcome, Place, Reaches, Search
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import AuditResult, Code, Reason

_RULE = "table.unloaded"
_NO_MEANING = "their type has no settled meaning outside memory"
_UNPLACED = "their target was dropped or not placed"
_REWRITTEN = (".stab", ".ctf", ".gnu.build.attributes", ".note.GNU-", ".gnu.warning", ".comment")


def is_copied_whole(section: Section) -> bool:
    """An unloaded section that a linker keeps as it is, if it keeps it."""
    return (
        not section.is_loaded
        and section.type in (SHT.PROGBITS, SHT.NOTE)
        and not section.name.startswith(_REWRITTEN)
        and not section.flags & SHF.MERGE
        and section.size > 0
    )


def check_unloaded(plan: Plan, image: Image, layout: Layout, output: ElfFile) -> Faults:
    result = AuditResult()
    search = Search(plan.arch, output, result)
    with_code = {plan.live[s] for s, _ in layout.placed_sections() if s.size and s.type != SHT.NOTE}
    sections = []
    for section in filter(is_copied_whole, plan.live):
        # --gc-sections may drop a debug section with its group, or with the rest of its object.
        is_grouped = section.flags & (SHF.GROUP | SHF.LINK_ORDER)
        is_spare = is_grouped or plan.live[section] not in with_code
        if not search.named[section.name] or search.expand(section) is None:
            if plan.command.strip == "none":
                search.leave(section, unloaded_search.UNREADABLE)
        elif plan.command.gc_sections and is_spare:
            search.leave(section, "--gc-sections may drop their section")
        else:
            sections.append(section)
    read = _Reader(plan, image, layout, search).read
    yield from search.judge(sections, read, _RULE, "the output's {0.name} lacks {0}")
    if result.checked or +result.unchecked:
        reasons = "".join(f"; {n} unchecked, as {why}" for why, n in result.unchecked.items() if n)
        yield Reason(Code.NOTE, f"unloaded sections: {result.checked} relocations checked{reasons}")


class _Reader:
    def __init__(self, plan: Plan, image: Image, layout: Layout, search: Search) -> None:
        self.plan, self.layout, self.search = plan, layout, search
        self.tls = image.segment(PT.TLS)
        self._terms = cache(self._terms_by_offset)
        self.sharers = Counter(at for section, at in layout.placed_sections() if section.size)

    def read(self, section: Section, place: Place, relocation: Relocation) -> Outcome:
        kind = self.plan.arch.relocations.get(relocation.type)
        if kind and kind.operand is Operand.NONE:
            return None
        if kind and kind.effect is not Effect.SET:
            return self._read_sum(section, place, relocation.offset)
        is_plain = kind and kind.base is Base.ZERO and not kind.immediate
        if not (kind and is_plain and kind.operand in (Operand.SYMBOL, Operand.DTP_OFFSET)):
            return _NO_MEANING
        target = self.plan.targets[self.plan.live[section]][relocation.symbol]
        at = place.offset + relocation.offset
        value = int.from_bytes(place.section.data[at : at + kind.size], "little")
        site = f"{section}+{relocation.offset:#x}  {target.name}{relocation.addend:+#x}"
        site += f"  ({kind.name})"
        home = target.definition.section
        if home and not home.is_loaded:
            return self._read_offset(site, target, home, relocation.addend, value)
        address = self.layout.address_of(target)
        if address is None or target.definition.type == STT.GNU_IFUNC or (home and not home.size):
            return _UNPLACED
        if kind.operand.is_thread_local != target.definition.is_thread_local:
            return _NO_MEANING
        if kind.operand is Operand.DTP_OFFSET:
            address -= (self.tls.vaddr if self.tls else 0) + self.plan.arch.tls.dtp_bias
        wanted = (address + relocation.addend) % (1 << 8 * kind.size)
        if value == wanted:
            return None
        if self._is_folded(home):
            return "their target was folded"
        return Fault(_RULE, "address", site, (f"holds   {value:#x}", f"should  {wanted:#x}"))

    def _is_folded(self, home: Section | None) -> bool:
        return home is not None and self.sharers[self.layout.address(home) or 0] > 1

    def _read_sum(self, section: Section, place: Place, offset: int) -> Outcome:
        """A difference of labels, with code that may shrink between them."""
        rows, targets = self.plan.arch.relocations, self.plan.targets[self.plan.live[section]]
        terms = [(rows[r.type], targets[r.symbol], r.addend) for r in self._terms(section)[offset]]
        homes = {target.definition.section for _, target, _ in terms}
        size = terms[0][0].size
        wanted = self.search.plain(section).data[offset : offset + size]
        for row, target, addend in terms:
            home, address = target.definition.section, self.layout.address_of(target)
            if home and not home.is_loaded and len(homes) == 1 and len(terms) == 2:
                address = target.definition.value  # Wherever the section lies, that cancels out.
            if address is None or row.size != size or (home and not home.size):
                return _UNPLACED
            wanted = row.encode(address + addend, wanted)
        stored = place.section.data[place.offset + offset : place.offset + offset + size]
        if stored == wanted:
            return None
        if any(map(self._is_folded, homes)):
            return "their target was folded"
        row, labels = terms[0][0], " - ".join(target.name.strip() for _, target, _ in terms)
        details = f"holds   {row.decode(stored):#x}", f"should  {row.decode(wanted):#x}"
        return Fault(_RULE, "difference", f"{section}+{offset:#x}  {labels}  ({row.name})", details)

    def _terms_by_offset(self, section: Section) -> dict[int, list[Relocation]]:
        rows, terms = self.plan.arch.relocations, defaultdict(list)
        for relocation in section.relocations:
            if relocation.type in rows and rows[relocation.type].size:
                terms[relocation.offset].append(relocation)
        return terms

    def _read_offset(
        self, site: str, target: ResolvedSymbol, home: Section, addend: int, value: int
    ) -> Outcome:
        """An unloaded section has address zero, so the value is an offset in it."""
        own, hosts = self.search.expand(home), self.search.named[home.name]
        if own is None or not hosts or home not in self.plan.live:
            return _UNPLACED
        offset = target.definition.value + addend
        if not is_mergeable(own):
            places = (Place(host, value - offset) for host in hosts)
            place = next((place for place in places if self.search.fits(home, place)), None)
            details = (f"holds {value:#x}, which is not where {home}+{offset:#x} is",)
            return Reaches(home, place, Fault(_RULE, "offset", site, details))
        wanted = unloaded_search.merged_entry(own, offset)
        if not wanted:
            return unloaded_search.OUTSIDE_ENTRIES
        if any(host.data.startswith(wanted, value) for host in hosts):
            return None
        found = hosts[0].data[value : value + len(wanted)]
        return Fault(_RULE, "merged", site, (f"reaches {found[:60]!r}", f"should  {wanted[:60]!r}"))
