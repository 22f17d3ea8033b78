"""The output of `-r`: an object that must mean, in a later link, what its inputs would have meant.

So every live section is there with its bytes, every relocation still denotes the same thing, and
names, groups and unwind records are all carried over.
"""

from collections import Counter
from itertools import pairwise

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import ARRAY_TYPES, SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.elf_class import read_header
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.relocatable.frames import frame_outcomes
from linkspec.backends.elf.audit.relocatable.relocations import RULE, PartialReader
from linkspec.backends.elf.audit.relocatable.symbols import check_groups, check_symbols
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.segments.header import OUTPUT, check_flags, check_header
from linkspec.backends.elf.audit.tables.sections import check_links
from linkspec.backends.elf.audit.tables.unloaded import is_copied_whole
from linkspec.backends.elf.audit.tables.unloaded_search import UNREADABLE, Search
from linkspec.backends.elf.audit.tally import Fault, Faults, summarise
from linkspec.results import AuditResult

_KEPT_FLAGS = (SHF.ALLOC, SHF.WRITE, SHF.EXECINSTR, SHF.TLS)
_UNASKED_FLAGS = (SHF.MERGE, SHF.TLS, SHF.EXCLUDE)
_ARRAY_FOR = {".ctors": ".init_array", ".dtors": ".fini_array"}


def check_partial(link: Expected, data: bytes) -> AuditResult:
    result, plan = AuditResult(), link.plan
    try:
        faults = list(check_header(link, read_header(OUTPUT, data)))
        if link.arch and not faults:
            output = read_elf(OUTPUT, data)
            faults += _check(plan, output, result) if plan else check_links(output)
    except UnsupportedFormat as error:
        count = sum(len(section.relocations) for section in plan.live) if plan else 0
        return AuditResult(unchecked=Counter({str(error): max(count, 1)}))
    except FormatError as error:
        faults = [Fault(RULE, "damaged", str(error))]
    result.add(summarise(link.excuse(faults)))
    result.unchecked = +result.unchecked
    return result


def _check(plan: Plan, output: ElfFile, result: AuditResult) -> Faults:
    search = Search(plan.arch, output, result)
    reader = PartialReader(plan, output, search)
    yield from check_flags(plan, output.header)
    yield from check_links(output)
    yield from check_symbols(reader)
    sections = []
    for section in plan.live:
        if not _is_carried_over(plan, section):
            continue
        is_absent = not search.named[section.name]
        array = _ARRAY_FOR.get(section.name[:6])
        is_converted = is_absent and array and search.named[array]
        if is_converted:
            message = f"{section} is missing, and is taken to have joined {array}"
            yield Fault(RULE, "bytes", message).exempt("ctors-converted-early")
        if search.expand(section) is None or is_converted or (is_absent and not section.is_loaded):
            search.leave(section, UNREADABLE)
        else:
            sections.append(section)
    yield from search.judge(sections, reader.read, RULE, "{0} is missing, changed or misaligned")
    yield from search.count(frame_outcomes(reader))
    yield from reader.strays()
    yield from _check_places(search)
    yield from _check_arrays(plan, search)
    yield from check_groups(plan, output, search)


def _is_carried_over(plan: Plan, section: Section) -> bool:
    """In one piece. Merged entries are checked where they are referred to."""
    if not section.is_loaded:
        return is_copied_whole(section) and plan.command.strip == "none"
    is_combined = section.name == ".note.gnu.property"
    return bool(section.size) and not (is_eh_frame(section) or is_mergeable(section) or is_combined)


def _check_places(search: Search) -> Faults:
    for section, (host, _) in search.firm.items():
        own = search.plain(section)
        if host.align < own.align:
            message = (
                f"{section} needs alignment {own.align}, but its output section has {host.align}"
            )
            yield Fault(RULE, "align", message)
        for flag in _KEPT_FLAGS:
            if section.flags & flag and not host.flags & flag:
                yield Fault(RULE, "flags", f"{section} has lost SHF_{flag.name}")
        for flag in _UNASKED_FLAGS:
            if host.flags & flag and not section.flags & flag:
                yield Fault(RULE, "gained", f"{section} has gained SHF_{flag.name}")
    loaded = [item for item in search.firm.items() if item[0].is_loaded]
    loaded.sort(key=lambda item: (item[1].section.number, item[1].offset))
    for (first, low), (second, high) in pairwise(loaded):
        if low.section is high.section and low.offset + first.size > high.offset:
            yield Fault(RULE, "overlap", f"{first} and {second} overlap")


def _check_arrays(plan: Plan, search: Search) -> Faults:
    """Their bytes are all relocated, so only their relocations say where they are."""
    places = search.likely | search.firm
    last: dict[str, Section] = {}
    members = {member.file for member in plan.members}
    for section in (s for s in plan.live if s.type in ARRAY_TYPES and s in places):
        place = places[section]
        if place.section.type != section.type:
            yield Fault(RULE, "type", f"{section} has lost its type SHT_{SHT(section.type).name}")
        if plan.live[section] not in members and not section.flags & SHF.GROUP:
            before = last.get(section.name, section)
            if places[before].section is place.section and places[before].offset > place.offset:
                yield Fault("layout.init-order", "order", f"{section} comes before {before}")
            last[section.name] = section
