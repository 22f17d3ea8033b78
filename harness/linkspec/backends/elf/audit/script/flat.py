"""Audits the output of `--oformat binary`, which has no headers to give its bytes addresses.

The addresses are guessed from the model's own layout. The image is then wrapped in ELF headers, and
audited like any ELF file. If the audit finds nothing, the guess was right. Otherwise the linker is
blamed only if the script or an option left it no choice of those addresses.
"""

from collections import Counter
from dataclasses import replace
from itertools import groupby

from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import ELF_MAGIC, ET, PF, PT, SHT
from linkmodel.formats.elf.elf_class import with_header
from linkmodel.formats.elf.records import SectionHeader, Segment
from linkmodel.formats.elf.write import write_elf
from linkmodel.link.check.abi_flags import merged_flags
from linkmodel.link.emit.phases import carry_out
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.plan import Plan
from linkmodel.link.script.sketch import Sketch
from linkmodel.link.script.walk import walk
from linkmodel.link.script_plan import Member
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.ownership import Freedom
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.audit.script.views import FileAudit, unblame
from linkspec.results import Code, Finding, Reason

_Run = list[OutputSection]
"""Consecutive sections that have the same difference between load address and run address."""


def audit_flat(plan: Plan, data: bytes, audit: FileAudit) -> Audit:
    # With no headers to load, an image base matters only where no option gives an address.
    base = None if plan.command.section_starts else plan.command.image_base
    guide = replace(plan, unknowns=(), command=replace(plan.command, image_base=base))
    try:
        stored = [s for s in carry_out(guide)[1].sections if s.is_loaded and s.data]
    except (LinkFailed, Unsupported) as why:
        reason = Reason(Code.NO_PLAN, f"beyond the model: the addresses of a flat image: {why}")
        return Audit([], [reason], 0, Counter())
    stored.sort(key=lambda section: section.load_address)
    if data.startswith(ELF_MAGIC) and not (stored and stored[0].data.startswith(ELF_MAGIC)):
        finding = Finding("structure.header", "the output is an ELF file, and not a flat image")
        return Audit([finding], [], 0, Counter())
    runs = [list(run) for _, run in groupby(stored, lambda s: s.load_address - s.address)]
    fixed = _fixed_starts(plan)
    # Without a script, a section that has no address need not follow one that has.
    heads = [run[0] for run in runs] if plan.script.source.is_complete else stored
    is_sure = all(fixed.get(each.name) == (each.address, each.load_address) for each in heads)
    starts = [run[0].load_address - stored[0].load_address for run in runs]
    if len(runs) > 1 and not is_sure:  # The last one ends the image.
        starts[-1] = max(len(data) - (runs[-1][-1].end - runs[-1][0].address), 0)

    zeros: list[Member] = [section for section in plan.live if section.type == SHT.NOBITS]
    zeros += (t.definition for t in plan.symbols.values() if t.definition.kind is Kind.COMMON)
    script = replace(plan.script, unmapped=plan.script.unmapped.union(zeros))
    command = replace(plan.command, magic="unpaged", entry=None, executable_stack=None)
    wrapped, shift = _as_elf(plan, data, runs, starts)
    result = audit(replace(plan, command=command, script=script, entry=None), wrapped, read_image)
    if account := result.account:
        ranges = tuple(replace(each, offset=each.offset - shift) for each in account.ranges)
        # The headers that were wrapped around the image are no part of the output.
        free = {why: n for why, n in account.free.items() if why != Freedom.UNREAD_FIELD}
        checked = len(data) - account.unchecked - sum(free.values())
        result.account = replace(account, checked=checked, free=free, ranges=ranges)
    if result.findings and not is_sure:
        unblame(result, "the addresses in a flat image are the linker's choice, and were guessed")
    return result


def _fixed_starts(plan: Plan) -> dict[str, tuple[object, object]]:
    """Map each output section to the address and the load address that the link dictates."""
    if not plan.script.source.is_complete:
        return {name: (start, start) for name, start in plan.command.section_starts}
    extents = walk(plan, plan.script.source.statements, Sketch(plan)).sections
    return {output.name: (extent.start, extent.load_address) for output, extent in extents.items()}


def _as_elf(plan: Plan, data: bytes, runs: list[_Run], starts: list[int]) -> tuple[bytes, int]:
    """Wrap the image in an ELF file. Returns the file, and the offset of the image in it."""
    elf, segments = plan.arch.elf, []
    shift = elf.ehdr.size + elf.phdr.size * len(runs)
    for run, start, end in zip(runs, starts, [*starts[1:], len(data)], strict=True):
        size, address = max(min(end, len(data)) - start, 0), run[0].address
        room = min((o[0].address - address for o in runs if o[0].address > address), default=size)
        sizes = min(size, room), min(size, room)
        segments.append(
            Segment(PT.LOAD, PF.R | PF.W | PF.X, shift + start, address, address, *sizes, 1)
        )
    image = write_elf(
        elf=elf,
        file_type=ET.EXEC,
        machine=plan.arch.machine,
        flags=merged_flags(plan),
        entry=0,
        uses_gnu_symbols=False,
        segments=sorted(segments, key=lambda segment: segment.vaddr),
        sections=[(SectionHeader(0, 0, 0, 0, shift, len(data), 0, 0, 1, 0), bytearray(data))],
    )
    return with_header(bytes(image[: shift + len(data)]), shoff=0, shnum=0, shstrndx=0), shift
