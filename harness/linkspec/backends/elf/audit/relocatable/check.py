"""The output of `-r`: an object that must mean, in a later link, what its inputs would have meant.

So every live section is there with its bytes, every relocation still denotes the same thing, and
names, groups and unwind records are all carried over.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import ARRAY_TYPES, SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.elf_class import read_header
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.offsets.finder import Finder
from linkspec.backends.elf.audit.offsets.search import UNREADABLE, Search, guess_and_check
from linkspec.backends.elf.audit.relocatable.frames import check_frames
from linkspec.backends.elf.audit.relocatable.relocations import RULE, PartialReader
from linkspec.backends.elf.audit.relocatable.symbols import check_groups, check_symbols
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.segments.header import OUTPUT, check_flags, check_header
from linkspec.backends.elf.audit.tables.sections import check_links
from linkspec.backends.elf.audit.tables.unloaded import is_copied_whole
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
            faults += _check(plan, output, data, result) if plan else check_links(output)
    except UnsupportedFormat as error:
        count = sum(len(section.relocations) for section in plan.live) if plan else 0
        return AuditResult(unchecked=Counter({str(error): max(count, 1)}))
    except FormatError as error:
        faults = [Fault(RULE, "damaged", str(error))]
    result.add(summarise(link.excuse(faults)))
    result.unchecked = +result.unchecked
    return result


def _check(plan: Plan, output: ElfFile, data: bytes, result: AuditResult) -> Faults:
    yield from check_flags(plan, output.header)
    yield from check_links(output)
    finder = Finder(plan.arch, plan.inputs, output, data)
    reader, named = PartialReader(plan, finder), finder.hosts.named
    sections, unreadable, converted = [], [], []
    for section in plan.live:
        if not _is_carried_over(plan, section):
            continue
        is_absent = not named[section.name]
        array = _ARRAY_FOR.get(section.name[:6])
        is_converted = is_absent and array and named[array]
        if is_converted:
            message = f"{section} is missing, and is taken to have joined {array}"
            converted.append(Fault(RULE, "bytes", message).exempt("ctors-converted-early"))
        if finder.expand(section) is None or is_converted or (is_absent and not section.is_loaded):
            unreadable.append(section)
        else:
            sections.append(section)

    def check(search: Search) -> Faults:
        yield from check_symbols(reader, search)
        yield from converted
        for section in unreadable:
            search.leave(section, UNREADABLE)
        yield from search.judge(
            sections, reader.read, RULE, "{0} is missing, changed or misaligned"
        )
        yield from check_frames(reader, search)
        yield from reader.strays(search)
        yield from _check_places(search)
        yield from _check_arrays(plan, search)
        yield from check_groups(plan, output, search)

    search, faults = guess_and_check(finder, sections, (), check)
    result.checked, result.unchecked = search.checked, search.unchecked
    yield from faults


def _is_carried_over(plan: Plan, section: Section) -> bool:
    """In one piece. Merged entries are checked where they are referred to."""
    if not section.is_loaded:
        return is_copied_whole(section) and plan.command.strip == "none"
    is_combined = section.name == ".note.gnu.property"
    return bool(section.size) and not (is_eh_frame(section) or is_mergeable(section) or is_combined)


def _check_places(search: Search) -> Faults:
    for section, (host, _) in search.firm.items():
        own = search.finder.plain(section)
        if host.align < own.align or host.flags != own.flags:
            yield from (search.blame(fault, section) for fault in _check_host(own, host))
    loaded = [item for item in search.firm.items() if item[0].is_loaded]
    loaded.sort(key=lambda item: (item[1].section.number, item[1].offset))
    for (first, low), (second, high) in pairwise(loaded):
        if low.section is high.section and low.offset + first.size > high.offset:
            fault = Fault(RULE, "overlap", f"{first} and {second} overlap")
            yield search.blame(fault, first, second)


def _check_host(section: Section, host: Section) -> Iterator[Fault]:
    if host.align < section.align:
        needs = f"{section} needs alignment {section.align}"
        yield Fault(RULE, "align", f"{needs}, but its output section has {host.align}")
    for flag in _KEPT_FLAGS:
        if section.flags & flag and not host.flags & flag:
            yield Fault(RULE, "flags", f"{section} has lost SHF_{flag.name}")
    for flag in _UNASKED_FLAGS:
        if host.flags & flag and not section.flags & flag:
            yield Fault(RULE, "gained", f"{section} has gained SHF_{flag.name}")


def _check_arrays(plan: Plan, search: Search) -> Faults:
    """Their bytes are all relocated, so only their relocations say where they are."""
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
