"""Checks the section headers of an output of `-r`, which tell a later link how to treat the data.

An input section takes on the alignment, type, flags and entry size of its *host*, the output
section that holds it. If inputs of the same name disagree, the host may follow any of them.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial, reduce
from math import gcd
from operator import or_

from linkmodel.arch.conventions import conventions_of
from linkmodel.arch.shrinking import Slack, shrinking_of
from linkmodel.formats.elf.abi import ARRAY_TYPES, SFRAME, SHF, SHT
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.link.check import stack
from linkmodel.link.inputs.blob import is_blob
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.offsets.search import Search
from linkspec.backends.elf.audit.relocatable.relocations import RULE
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_ACCESS = SHF.ALLOC | SHF.WRITE | SHF.EXECINSTR
_KEPT = _ACCESS | SHF.TLS | SHF.LINK_ORDER | SHF.GNU_RETAIN | SHF.EXCLUDE
_NEVER_GAINED = SHF.MERGE | SHF.TLS | SHF.EXCLUDE
_PLAIN_TYPES = (SHT.PROGBITS, SHT.NOBITS)
_NAMES_WITH_TYPES = (".note", ".init_array", ".fini_array", ".preinit_array", SFRAME)
_TYPE_NAMES = {kind.value: f"SHT_{kind.name}" for kind in SHT}
_INSTRUCTION_ALIGN = 4


def check_attributes(plan: Plan, search: Search) -> Faults:
    namesakes = defaultdict(list)
    for section in plan.live:
        namesakes[section.name].append(section)
    kinds = cache(lambda name: {(section.type, section.flags) for section in namesakes[name]})
    # A section that fits in several places still has a certain host, if only one has its name.
    named = search.finder.hosts.named
    in_only_host = {s: place for s, place in search.likely.items() if len(named[s.name]) == 1}
    for section, (host, _) in (in_only_host | search.firm).items():
        own = search.finder.plain(section)
        if host.align < own.align or _shape(host) != _shape(own):
            faults = _compare(plan, own, host, kinds(section.name))
            yield from (search.blame(fault, section) for fault in faults)
        if own.flags & host.flags & SHF.LINK_ORDER:
            yield from _check_link_order(plan, search, section, host)
    yield from _check_split_sections(plan, named, kinds)
    if shrinking_of(plan.arch):
        yield from _check_alignment_after_shrinking(plan, search)


def _check_split_sections(
    plan: Plan, named: Mapping[str, list[Section]], kinds: Callable[[str], set[tuple[int, int]]]
) -> Faults:
    """Check the flags of merged sections and `.eh_frame`, whose inputs have no single place.

    Every host of their name must be loaded, and must have no permission that all the inputs
    lack."""
    inputs = plan.inputs
    is_split = plan.is_live & inputs.is_loaded & (inputs.is_mergeable | inputs.is_eh_frame)
    for name in dict.fromkeys(section.name for section in inputs.listed(is_split.nonzero()[0])):
        flags = [flags for _, flags in kinds(name)]
        allowed = ~0 if plan.script.source.has_sections else reduce(or_, flags)
        for host in named[name]:
            if not host.is_loaded and all(each & SHF.ALLOC for each in flags):
                yield Fault(RULE, "flags", f"{name} has lost SHF_ALLOC")
            for flag in (SHF.WRITE, SHF.EXECINSTR, SHF.TLS, SHF.EXCLUDE):
                if host.flags & flag & ~allowed:
                    yield Fault(RULE, "gained", f"{name} has gained SHF_{flag.name}")


def _shape(section: Section) -> tuple[int, int, int]:
    return section.type, section.flags, section.entsize


def _compare(
    plan: Plan, section: Section, host: Section, namesakes: set[tuple[int, int]]
) -> Iterator[Fault]:
    if host.align < section.align:
        needs = f"{section} needs alignment {section.align}"
        yield Fault(RULE, "align", f"{needs}, but its output section has {host.align}")

    changed = section.flags ^ host.flags
    lost = changed & section.flags & (_KEPT | conventions_of(plan.arch).large_flag)
    gained = changed & host.flags
    has_script = plan.script.source.has_sections  # It may join sections of any names.
    unexplained = 0 if has_script else _ACCESS | SHF.LINK_ORDER
    for _, flags in namesakes:
        unexplained &= ~flags
        lost &= flags | ~(SHF.LINK_ORDER | SHF.EXCLUDE)  # These cannot hold for part of a section.
    for flag in SHF:
        if lost & flag:
            yield Fault(RULE, "flags", f"{section} has lost SHF_{flag.name}")
        elif gained & flag & (_NEVER_GAINED | unexplained):
            yield Fault(RULE, "gained", f"{section} has gained SHF_{flag.name}")
    is_split_alike = host.entsize == section.entsize and not changed & SHF.STRINGS
    if host.flags & section.flags & SHF.MERGE and host.entsize and not is_split_alike:
        message = f"{section} has entries of {section.entsize} bytes"
        yield Fault(RULE, "entry-size", f"{message}, which a later link would split differently")

    if has_script or section.type in ARRAY_TYPES or any(host.type == t for t, _ in namesakes):
        return
    is_customary = host.type in _PLAIN_TYPES or section.name.startswith(_NAMES_WITH_TYPES)
    if section.type not in _PLAIN_TYPES or not is_customary:
        old, new = (_TYPE_NAMES.get(each.type, hex(each.type)) for each in (section, host))
        yield Fault(RULE, "type", f"{section} has the type {new}, in place of {old}")


def _check_link_order(plan: Plan, search: Search, section: Section, host: Section) -> Faults:
    """Check sh_link under SHF_LINK_ORDER. A later link keeps and orders the host by that
    section."""
    sections = plan.live[section].sections
    described = sections[section.link] if 0 < section.link < len(sections) else None
    place = search.firm.get(described) if described else None
    if described and place and place.section.number != host.link:
        message = f"sh_link of {section} no longer leads to {described}"
        yield search.blame(Fault(RULE, "link-order", message), section, described)


def _check_alignment_after_shrinking(plan: Plan, search: Search) -> Faults:
    """Check that each input stays aligned when a later link relaxes the code before it.

    That link deletes bytes inside the host, and restores alignment only at padding that a
    relocation such as R_RISCV_ALIGN marks."""
    slacks = cache(partial(_slacks, plan, search.finder.hosts.file))
    known = cache(lambda host: _known_alignments(host, slacks(host)))
    for section, (host, offset) in search.firm.items():
        if not (host.may_shrink and offset and section.size) or host.align < section.align:
            continue
        ends, alignments = known(host)
        origin, align = alignments[bisect_right(ends, offset) - 1]
        if gcd(offset - origin, align) >= section.align:
            continue
        if any(slack.align >= section.align for slack in slacks(section)):
            continue  # The assembler raised its alignment for that padding, which still works.
        message = f"{section} needs alignment {section.align}"
        message += ", which it loses when a later link shortens the code before it"
        if section.align > _INSTRUCTION_ALIGN:
            yield search.blame(Fault(RULE, "shrinking", message), section)
        else:
            message += "; but an assembler gives that to any code"
            yield Reason(Code.UNCHECKED_SECTION, message, str(section))


def _slacks(plan: Plan, output: ElfFile, section: Section) -> list[Slack]:
    shrinking = shrinking_of(plan.arch)
    assert shrinking
    return shrinking.slacks(section.data, sorted(section.relocations), output.header.flags)


def _known_alignments(
    host: Section, slacks: list[Slack]
) -> tuple[list[int], list[tuple[int, int]]]:
    """Work out what alignment each part of a host keeps, however a later link relaxes it.

    The first list has the start of each stretch whose length cannot change. The second has an
    origin and a modulus for each stretch: the final address of an offset in it is always congruent
    to the offset minus the origin."""
    origin, align = 0, host.align
    starts, known = [0], [(origin, align)]
    for slack in slacks:
        size = slack.end - slack.start
        if not slack.align:
            align = gcd(align, *(size - form.length for form in slack.forms))
        elif slack.align <= align:
            origin += size - (origin - slack.start) % slack.align
        else:
            origin, align = slack.end, slack.align
        starts.append(max(slack.end, starts[-1]))
        known.append((origin, align))
    return starts, known


def check_stack_note(plan: Plan, output: ElfFile) -> Faults:
    """Check `.note.GNU-stack`. GNU ld assumes that an object without it needs an executable
    stack."""
    if plan.command.executable_stack is not None or plan.script.source.has_sections:
        return
    if any(map(stack.asks, plan.objects)):
        is_passed_on = stack.asks(output) or not stack.is_marked(output)
        if not is_passed_on and plan.dialect("stack-request") == "granted":
            yield Fault(RULE, "stack", "an input asks for an executable stack, and the output not")
    elif plan.objects and all(map(stack.is_marked, plan.objects)):
        if stack.asks(output):
            yield Fault(RULE, "stack", "the output asks for an executable stack, and no input does")
        elif not (stack.is_marked(output) or all(map(is_blob, plan.objects))):
            yield Fault(RULE, "stack", f"the output lacks {stack.NOTE}, which every input has")
