"""Checks that each relocation of a live section has a record, and each record a relocation.

Most records have their relocation's type, at its new location. Those are matched all at once. Where
the linker rewrote an instruction, the record may describe either the old one or the new.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from linkmodel.arch.table import Operand, RelocationType
from linkmodel.formats.elf.abi import CREL_TYPES
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.tables import NONE, Numbers, positions, unsigned, wrapped
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import numbers, of_types
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.emitted.locations import Locations, Records, read_records
from linkspec.backends.elf.audit.emitted.targets import RIGHT, UNKNOWN, WRONG, Targets
from linkspec.backends.elf.audit.offsets.finder import Finder
from linkspec.backends.elf.audit.offsets.hosts import Place
from linkspec.backends.elf.audit.offsets.sites import abi_types, target_of
from linkspec.backends.elf.audit.ownership import checked
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

RULE = "table.emitted-relocations"
OPTION = "--emit-relocs"

_MORE_THAN_ANY_TYPE = 2053
_LAST_TYPE_OF_ELF32 = 0xFF
_OPCODE_SIZE = 3
_NEAR = (0, *(n for distance in range(1, 13) for n in (-distance, distance)))
"""How far a field may move when its instruction or its TLS sequence is rewritten."""


def check_emitted(
    plan: Plan, image: Image, layout: Layout, finder: Finder, unloaded: Mapping[Section, Place]
) -> Faults:
    output = finder.hosts.file
    has_crel = any(section.type in CREL_TYPES for section in output.sections)
    if plan.command.strip == "all" or (has_crel and plan.arch.implicit_addends):
        message = f"the effect of {OPTION} was not checked, under -s or with CREL in place of REL"
        yield Reason(Code.UNCHECKED_OPTION, message, OPTION)
        return
    try:
        records = read_records(plan.arch.elf, output)
    except FormatError as error:
        yield Fault(RULE, "damaged", str(error))
        return
    locations = Locations(plan, layout, finder.hosts, unloaded)
    targets = Targets(plan, image, finder, locations, records)
    yield from _Matching(plan, finder, locations, records, targets).run()


def _is_marker(row: RelocationType) -> bool:
    """Whether the type is only a hint, such as R_RISCV_RELAX, which a linker may keep or drop."""
    return row.operand is Operand.NONE or not row.size


def _is_sum(row: RelocationType) -> bool:
    return row.is_sum


class _Matching:
    """Pairs the sites with the records, and reports what is left over on either side."""

    def __init__(
        self, plan: Plan, finder: Finder, locations: Locations, records: Records, targets: Targets
    ) -> None:
        self.plan, self.finder, self.locations = plan, finder, locations
        self.records, self.targets = records, targets
        sites, places = locations.sites()
        is_needed = of_types(plan.arch, _is_marker, plan.inputs.sites.type[sites]) == 0
        self.sites, self.places = sites[is_needed], places[is_needed]
        self.is_explained = of_types(plan.arch, _is_marker, records.type) != 0
        self.is_unsure = np.zeros(len(records.type), bool)
        self.unchecked = Counter[str]()

    def run(self) -> Faults:
        plan, records = self.plan, self.records
        types = abi_types(plan.arch, plan.inputs.sites.type[self.sites])
        keys = records.location * _MORE_THAN_ANY_TYPE + records.type
        found = positions(self.places * _MORE_THAN_ANY_TYPE + types, keys)
        paired = (found != NONE).nonzero()[0]
        paired = paired[self.targets.compare(self.sites[paired], found[paired]) == RIGHT]
        self.is_explained[found[paired]] = True
        yield from self._match_rest(np.delete(np.arange(len(found)), paired), found[paired])
        self._explain_copies()
        yield from self._check_records()
        is_judged = self.is_explained & ~self.is_unsure
        yield checked(records.start[is_judged], records.size[is_judged], in_file=True)
        for why, count in (+self.unchecked).items():
            message = f"the effect of {OPTION} was not checked for {count:,} records: {why}"
            yield Reason(Code.UNCHECKED_OPTION, message, OPTION)

    def _match_rest(self, rest: Numbers, taken: Numbers) -> Faults:
        """Compare each site that had no exact match with every unmatched record near it."""
        records = self.records
        sites, places = self.sites[rest], self.places[rest]
        by_location = defaultdict(list)
        free = np.delete(np.arange(len(records.type)), taken)
        for record, location in zip(free.tolist(), records.location[free].tolist(), strict=True):
            by_location[location].append(record)
        is_rewritten = list(map(self._is_rewritten, sites.tolist(), places.tolist()))
        pairs = [
            (number, record)
            for number, place in enumerate(places.tolist())
            for distance in (_NEAR if is_rewritten[number] else (0,))
            for record in by_location.get(place + distance, ())
        ]
        owners, near = numbers(n for pair in pairs for n in pair).reshape(-1, 2).T
        as_given = self.targets.compare(sites[owners], near)
        # If relaxation made an x86 PC-relative field absolute, its addend loses the bias of -4.
        as_absolute = self.targets.compare(sites[owners], near, extra=4)
        candidates = defaultdict(list)
        for (number, record), *outcomes in zip(pairs, as_given, as_absolute, strict=True):
            is_adjusted = is_rewritten[number] and outcomes[1] == RIGHT
            candidates[number].append((record, RIGHT if is_adjusted else outcomes[0]))
        for number, site in enumerate(sites.tolist()):
            if self._may_be_gone(site):  # Then the record may hold anything.
                for record, _ in candidates[number]:
                    self.is_explained[record] = self.is_unsure[record] = True
            elif self._length(site):
                place = places.item(number)
                yield from self._match(site, place, is_rewritten[number], candidates[number])
            else:
                self._match_deleted(site, candidates[number])

    def _match_deleted(self, site: int, candidates: list[tuple[int, int]]) -> None:
        """Accept a record for an instruction that relaxation deleted.

        The record may be a few bytes away, because the output does not always show which
        instruction of a sequence was deleted."""
        for record, outcome in candidates:
            is_alike = self.records.type[record] == self.plan.inputs.sites.type[site]
            if is_alike and outcome == RIGHT and not self.is_explained[record]:
                self.is_explained[record] = True
                return

    def _may_be_gone(self, site: int) -> bool:
        """Whether the site's target may have been dropped or folded.

        A reference from debug information keeps nothing alive, not even one merged entry."""
        plan, inputs = self.plan, self.plan.inputs
        home = plan.target_columns.section[inputs.sites.symbol[site]]
        if home == NONE:  # An undefined symbol that only debug information uses may go too.
            is_idle = plan.command.gc_sections and not inputs.is_loaded[inputs.sites.section[site]]
            own = target_of(plan, inputs.sites.symbol[site]).definition
            return is_idle and not own.is_in_output
        if not plan.is_live[home]:
            return True
        is_collected = plan.command.gc_sections and inputs.is_mergeable[home]
        is_removable = inputs.is_loaded[home] and (is_collected or plan.command.icf != "none")
        return bool(is_removable and not inputs.is_loaded[inputs.sites.section[site]])

    def _match(
        self, site: int, place: int, is_rewritten: bool, candidates: list[tuple[int, int]]
    ) -> Faults:
        plan, records, own = self.plan, self.records, self.plan.inputs.sites
        row = plan.arch.relocations[own.type.item(site)]
        here = [record for record, _ in candidates if records.location[record] == place]
        for record, outcome in candidates:
            new = plan.arch.relocations.get(records.type.item(record))
            if self.is_explained[record] or not (is_rewritten or self._may_become(row, new)):
                continue
            # GNU ld uses private types for relaxed code. Also, a RISC-V PCREL_LO12 relocation no
            # longer names the label of its HI20 instruction once that has been deleted.
            is_recast = is_rewritten and (new is None or row.operand is Operand.PAIRED)
            if outcome != WRONG or (is_recast and record in here):
                self.is_explained[record], self.is_unsure[record] = True, outcome != RIGHT
                if outcome == UNKNOWN and plan.inputs.is_loaded[own.section[site]]:
                    yield from self._leave(site, record)
                return
        target = target_of(plan, own.symbol[site])
        is_tls = row.operand.is_thread_local or target.name == plan.arch.tls_get_addr
        if is_rewritten and (is_tls or any(not records.type[record] for record in here)):
            return
        section = plan.inputs.all_sections[own.section[site]]
        name = f"{section}+{own.offset[site]:#x}  {target.name}{own.addend[site]:+#x}  ({row.name})"
        if others := [record for record in here if not self.is_explained[record]]:
            self.is_explained[others[0]] = True
            fault = Fault(RULE, "wrong", name, (f"its record is {self._describe(others[0])}",))
        else:
            fault = Fault(RULE, "lacks", name, (f"it has no record, despite {OPTION}",))
        yield fault.exempt("emitted-unwind-relocations", when=is_eh_frame(section))

    def _leave(self, site: int, record: int) -> Faults:
        """Count a record whose target was not placed as unchecked.

        A static program refers to `.eh_frame`, which has no single place. A record for such a
        reference is wrong if it names no symbol at all."""
        home = target_of(self.plan, self.plan.inputs.sites.symbol[site]).definition.section
        if home and is_eh_frame(home) and not self.records.symbol[record]:
            fault = Fault(RULE, "wrong", f"{self._describe(record)} does not name {home}")
            yield fault.exempt("emitted-unwind-relocations")
        else:
            self.unchecked["their targets were not placed"] += 1

    def _may_become(self, old: RelocationType, new: RelocationType | None) -> bool:
        """Whether a record may have the type `new`, if its instruction was not rewritten.

        A DTP offset becomes a TP offset when the sequence that computes its base is relaxed."""
        if new is None:
            return False
        is_offset = (old.operand, new.operand) == (Operand.DTP_OFFSET, Operand.TP_OFFSET)
        return old.name == new.name or (is_offset and self.plan.command.is_program)

    def _length(self, site: int) -> int:
        """Return how many bytes of the site's field are left after relaxation."""
        inputs, sites = self.plan.inputs, self.plan.inputs.sites
        size = self.plan.arch.relocations[sites.type.item(site)].size
        if not inputs.all_sections[sites.section[site]].may_shrink:
            return size
        bounds = sites.offset[site] + numbers((0, size))
        start, end = self.locations.of(sites.section[[site, site]], bounds)
        return int(end - start)

    def _is_rewritten(self, site: int, place: int) -> bool:
        """Whether the linker changed the site's instruction, other than in the relocated field."""
        sites = self.plan.inputs.sites
        section, offset = (
            self.plan.inputs.all_sections[sites.section[site]],
            sites.offset.item(site),
        )
        row = self.plan.arch.relocations[sites.type.item(site)]
        if not section.is_code:
            return False
        if self._length(site) != row.size:
            return True
        if row.immediate:
            start, fixed = offset, bytes(0xFF ^ bits for bits in row.mask)
        else:  # The field follows the opcode.
            start = max(offset - _OPCODE_SIZE, 0)
            fixed = b"\xff" * (offset - start)
        now = self.locations.words_at(place + start - offset + np.arange(len(fixed)), 1)
        before = section.data[start : start + len(fixed)]
        return any(
            (old ^ new) & bits for old, new, bits in zip(before, now.tolist(), fixed, strict=True)
        )

    def _explain_copies(self) -> None:
        """Accept duplicate records. If sections were folded, a linker may write one for each."""
        records, explained = self.records, self.is_explained.nonzero()[0]
        keys = records.location * _MORE_THAN_ANY_TYPE + records.type
        is_sum = of_types(self.plan.arch, _is_sum, records.type) != 0
        others = (~self.is_explained & ~is_sum).nonzero()[0]
        found = positions(keys[others], keys[explained])
        copies, originals = others[found != NONE], explained[found[found != NONE]]
        is_same = records.symbol[copies] == records.symbol[originals]
        self.is_explained[copies] = is_same & (records.addend[copies] == records.addend[originals])

    def _check_records(self) -> Faults:
        records, sections = self.records, self.finder.hosts.file.sections
        is_inside = self.locations.are_inside(records.location)
        is_unwinding = np.array(list(map(is_eh_frame, sections)))[records.host]
        for record in (~self.is_explained & is_inside).nonzero()[0].tolist():
            fault = Fault(RULE, "stray", f"no input has a relocation for {self._describe(record)}")
            yield fault.exempt("emitted-unwind-relocations", when=is_unwinding[record])
        offsets = records.location - self.locations.origins[records.host]
        is_outside = (offsets < 0) | (offsets > wrapped(s.size for s in sections)[records.host])
        is_marker = of_types(self.plan.arch, _is_marker, records.type) != 0
        for record in (is_outside & ~is_marker & ~is_unwinding).nonzero()[0].tolist():
            yield Fault(RULE, "section", f"{self._describe(record)} lies outside that section")
        yield from self._check_types()
        is_loaded = np.array([section.is_loaded for section in sections])[records.host]
        others = ~self.is_explained & ~is_inside & ~is_outside & ~is_unwinding & is_loaded
        self.unchecked["they lie in no input section that was placed"] += int(others.sum())

    def _check_types(self) -> Faults:
        """Report records with a linker's private types, which mean nothing to other tools.

        GNU ld 2.40 writes types that the RISC-V psABI has since withdrawn. They lie among the CPU's
        known numbers, and are accepted. A slightly higher number is left unchecked, because a newer
        ABI may have defined it."""
        arch, types = self.plan.arch, self.records.type
        last = abi_types(arch, numbers(arch.relocation_names)).max()
        is_private = types > max(last, _LAST_TYPE_OF_ELF32)
        for record in is_private.nonzero()[0].tolist():
            yield Fault(RULE, "type", f"no ABI has the type of a record: {self._describe(record)}")
        self.unchecked["their types are unknown"] += int(((types > last) & ~is_private).sum())

    def _describe(self, record: int) -> str:
        records, output = self.records, self.finder.hosts.file
        host = records.host[record]
        offset = unsigned(records.location.item(record) - self.locations.origins.item(host))
        target = f"{output.symbol_name(records.symbol[record])}{records.addend[record]:+#x}"
        kind = self.plan.arch.relocation_name(records.type.item(record))
        return f"{kind} against {target} at {output.sections[host].name}+{offset:#x}"
