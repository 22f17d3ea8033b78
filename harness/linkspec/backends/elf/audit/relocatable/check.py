"""Audits an output of `-r`, which must have the same effect in a later link as its inputs would.

So every live section must be there with its bytes, and every relocation must keep its target. The
symbols, the section groups and the unwind records must all be carried over.
"""

from collections import Counter
from itertools import pairwise

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import ARRAY_TYPES, SFRAME, SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.elf_class import read_header
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.section_order import family_of
from linkspec.backends.elf.audit.notes.check import check_partial_build_id
from linkspec.backends.elf.audit.notes.properties import check_partial_properties
from linkspec.backends.elf.audit.offsets.compression import check_compression
from linkspec.backends.elf.audit.offsets.finder import Finder
from linkspec.backends.elf.audit.offsets.search import UNREADABLE, Search, guess_and_check
from linkspec.backends.elf.audit.relocatable.account import (
    account_for_partial,
    own_merged_entries,
    own_padding,
)
from linkspec.backends.elf.audit.relocatable.attributes import check_attributes, check_stack_note
from linkspec.backends.elf.audit.relocatable.frames import check_frames
from linkspec.backends.elf.audit.relocatable.relocations import RULE, PartialReader
from linkspec.backends.elf.audit.relocatable.symbols import check_groups, check_symbols
from linkspec.backends.elf.audit.relocatable.unwind_index import own_end_marks
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.segments.header import OUTPUT, check_flags, check_header
from linkspec.backends.elf.audit.segments.options import unchecked_options
from linkspec.backends.elf.audit.tables.sections import check_debug_stripped, check_links
from linkspec.backends.elf.audit.tables.unloaded import is_copied_whole
from linkspec.backends.elf.audit.tally import Fault, Faults, summarise
from linkspec.results import AuditResult

_ARRAY_FOR = {".ctors": ".init_array", ".dtors": ".fini_array"}


def check_partial(link: Expected, data: bytes) -> AuditResult:
    """Audit the output of a partial link. Without a plan, only its headers are checked."""
    result, plan, output = AuditResult(), link.plan, None
    try:
        faults = list(check_header(link, read_header(OUTPUT, data)))
        if link.arch and not any(isinstance(fault, Fault) for fault in faults):
            output = read_elf(OUTPUT, data)
            faults += _check(plan, output, data, result) if plan else check_links(output)
    except UnsupportedFormat as error:
        count = sum(len(section.relocations) for section in plan.live) if plan else 0
        return AuditResult(unchecked=Counter({str(error): max(count, 1)}))
    except FormatError as error:
        faults, output = [Fault(RULE, "damaged", str(error))], None
    result.add(summarise(link.excuse(faults)))
    result.unchecked = +result.unchecked
    if plan and output:
        result.account = account_for_partial(output, data, result.owned)
    return result


def _check(plan: Plan, output: ElfFile, data: bytes, result: AuditResult) -> Faults:
    yield from check_flags(plan, output.header)
    yield from check_links(output)
    yield from check_debug_stripped(plan, output)
    finder = Finder(plan.arch, plan.inputs, output, data)
    finder.hosts.follow(plan.script)
    if plan.command.requested("relocatable-merge-sections"):
        finder.hosts.send({(s.name, family_of(s.name) or s.name) for s in plan.live})
    yield from unchecked_options(plan)
    yield from _check_tables(plan, output)
    yield from check_stack_note(plan, output)
    yield from check_partial_properties(plan, output)
    yield from check_partial_build_id(plan, output)
    yield from check_compression(plan, finder.hosts)
    if plan.arch.attributes:
        from linkspec.backends.elf.audit.tables.build_attributes import check_build_attributes

        yield from check_build_attributes(plan, output)
    if plan.command.requests:
        from linkspec.backends.elf.audit.effects.check import check_partial_effects

        yield from check_partial_effects(plan, output)
    reader, named = PartialReader(plan, finder), finder.hosts.named
    sections, unreadable, converted = [], [], []
    for section in plan.live:
        is_absent = not named[section.name]
        may_be_stripped = plan.command.strip != "none" and not section.is_loaded
        if not _is_carried_over(section) or (is_absent and may_be_stripped):
            continue
        array = _ARRAY_FOR.get(section.name[:6])
        is_converted = is_absent and array and named[array]
        if is_converted:
            message = f"{section} is missing, and is taken to have joined {array}"
            converted.append(Fault(RULE, "bytes", message).exempt("ctors-converted-early"))
        if finder.expand(section) is None or is_converted or (is_absent and not section.is_loaded):
            unreadable.append(section)
        else:
            sections.append(section)

    sframes = [section for section in sections if section.name == SFRAME]
    if sframes:
        from linkspec.backends.elf.audit.relocatable import sframe

        sframes = sframes if sframe.is_joined(finder, sframes) else []
        sections = [section for section in sections if not sframes or section.name != SFRAME]

    def check(search: Search) -> Faults:
        yield from check_symbols(reader, search)
        yield from converted
        for section in unreadable:
            search.leave(section, UNREADABLE)
        yield from search.judge(
            sections, reader.read, RULE, "{0} is missing, changed or misaligned"
        )
        yield from check_frames(reader, search)
        if sframes:
            yield from sframe.check_sframe(reader, search, sframes)
        yield from reader.strays(search)
        yield from check_attributes(plan, search)
        yield from _check_places(search)
        yield from _check_arrays(plan, search)
        yield from check_groups(plan, output, search)
        if plan.script.is_present:
            from linkspec.backends.elf.audit.script.check import check_partial_script

            yield from check_partial_script(plan, output, search)

    search, faults = guess_and_check(finder, sections, (), check)
    result.checked, result.unchecked = search.checked, search.unchecked
    yield from faults
    yield from own_padding(search)
    yield from own_merged_entries(plan, search)
    yield from own_end_marks(plan, output, search)


def _check_tables(plan: Plan, output: ElfFile) -> Faults:
    """Check sh_entsize of the symbol and relocation tables. GNU ld and lld refuse a wrong one."""
    elf = plan.arch.elf
    records = {SHT.SYMTAB: elf.sym, SHT.REL: elf.rel.record, SHT.RELA: elf.rela.record}
    sizes: dict[int, int] = {kind: record.size for kind, record in records.items()}
    for section in output.sections:
        if section.entsize != (size := sizes.get(section.type, section.entsize)):
            message = f"sh_entsize of {section.name} is {section.entsize}, not {size}"
            yield Fault(RULE, "entry-size", message)


def _is_carried_over(section: Section) -> bool:
    """Whether a section must be copied whole. Merged entries are checked where they are used."""
    if not section.is_loaded:
        return is_copied_whole(section)
    is_combined = section.name == ".note.gnu.property"
    return bool(section.size) and not (is_eh_frame(section) or is_mergeable(section) or is_combined)


def _check_places(search: Search) -> Faults:
    loaded = [item for item in search.firm.items() if item[0].is_loaded]
    loaded.sort(key=lambda item: (item[1].section.number, item[1].offset))
    for (first, low), (second, high) in pairwise(loaded):
        if low.section is high.section and low.offset + first.size > high.offset:
            fault = Fault(RULE, "overlap", f"{first} and {second} overlap")
            yield search.blame(fault, first, second)


def _check_arrays(plan: Plan, search: Search) -> Faults:
    """Check the type and the order of sections such as `.init_array`.

    All of their bytes are relocated, so only their relocations show where they are."""
    places = search.likely | search.firm
    last: dict[str, Section] = {}
    members = {member.file for member in plan.members}
    for section in (s for s in plan.live if s.type in ARRAY_TYPES and s in places):
        place = places[section]
        if place.section.type != section.type:
            message = f"{section} has lost its type SHT_{SHT(section.type).name}"
            yield search.blame(Fault(RULE, "type", message), section)
        if plan.live[section] not in members and not section.flags & SHF.GROUP:
            before = last.get(section.name, section)
            if places[before].section is place.section and places[before].offset > place.offset:
                fault = Fault("layout.init-order", "order", f"{section} comes before {before}")
                yield search.blame(fault, section, before)
            last[section.name] = section
