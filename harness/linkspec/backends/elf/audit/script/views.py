"""Audits an output whose script has overlays, or a `PHDRS` that omits segments.

The rest of the audit assumes one address space that the program headers fully describe. So it is
run on *views* of the output for which that is true. A view has one section of each overlay, and has
the segments that `PHDRS` left out.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import PF, PT, SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Segment
from linkmodel.formats.errors import FormatError
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.audit.script.segments import has_stated_flags
from linkspec.backends.elf.audit.segments.header import OUTPUT, ImageReader
from linkspec.results import Code, unblamed

FileAudit = Callable[[Plan, bytes, ImageReader], Audit]

_EVERYTHING = PF.R | PF.W | PF.X
_UNUSED = Segment(PT.NULL, 0, 0, 0, 0, 0, 0, 0)
_FOUND_BY: dict[PT, Callable[[Section], object]] = {
    PT.DYNAMIC: lambda header: header.type == SHT.DYNAMIC,
    PT.TLS: lambda header: header.flags & SHF.TLS,
    PT.INTERP: lambda header: header.name == ".interp",
    PT.GNU_EH_FRAME: lambda header: header.name == ".eh_frame_hdr",
    PT.GNU_PROPERTY: lambda header: header.name == ".note.gnu.property",
    PT.GNU_SFRAME: lambda header: header.name == ".sframe",
}


def audit_views(plan: Plan, data: bytes, read: ImageReader, audit: FileAudit) -> Audit:
    headers: list[Section] = []
    with suppress(FormatError):  # The audit reports that.
        headers = [each for each in read_elf(OUTPUT, data).sections if each.is_loaded and each.size]
    results, overlays = [], _overlays(plan, headers)
    for turn in range(max(map(len, overlays), default=1)):
        hidden = {
            s: _end(each) for each in overlays for s in each if s is not each[turn % len(each)]
        }
        names = {header.name for header in hidden}
        members = (member for member, home in plan.script.homes.items() if home.name in names)
        script = replace(
            plan.script,
            unmapped=plan.script.unmapped.union(members),
            unmapped_outputs=plan.script.unmapped_outputs | names,
        )
        view = partial(_view, plan, read, headers, hidden)
        results.append(audit(replace(plan, script=script), data, view))
    result = _joined(plan, results)
    if plan.script.lost_tables and result.findings:
        unblame(result, f"the script leaves no place for {plan.script.lost_tables[0]}")
    if _has_oversized_tls(plan, data, read, headers, result):
        unblame(result, "PHDRS has put a section that is not thread-local in PT_TLS")
    if overlays and result.findings and not plan.command.check_sections:
        unblame(result, "under --no-check-sections, sections that overlap may lose their bytes")
    return result


def unblame(audit: Audit, why: str) -> None:
    """Turn all of an audit's findings into reasons, so that they are shown but not blamed."""
    audit.note(Code.UNCHECKED_SCRIPT, why)
    audit.reasons += (unblamed(finding.rule, finding.message) for finding in audit.findings)
    audit.findings = []


def _has_oversized_tls(
    plan: Plan, data: bytes, read: ImageReader, headers: list[Section], result: Audit
) -> bool:
    """Whether the thread pointer may not be where the audit took it to be. An orphan inherits the
    segments of the section before it, and so can enlarge PT_TLS."""
    if not plan.script.source.segments or all(f.rule != "relocation.tls" for f in result.findings):
        return False
    tls = read(OUTPUT, data).segment(PT.TLS)
    others = (header for header in headers if not header.flags & SHF.TLS)
    return any(tls and tls.vaddr <= header.address < tls.vaddr + tls.filesz for header in others)


def _overlays(plan: Plan, headers: list[Section]) -> list[list[Section]]:
    """Return the groups of the script's output sections that share addresses."""
    described = {output.name for output in plan.script.source.outputs}
    own = (each for each in headers if each.name in described and not each.flags & SHF.TLS)
    groups: list[list[Section]] = []
    for header in sorted(own, key=lambda header: header.address):
        if groups and header.address < _end(groups[-1]):
            groups[-1].append(header)
        else:
            groups.append([header])
    return [group for group in groups if len(group) > 1]


def _end(sections: list[Section]) -> int:
    return max(section.address + section.size for section in sections)


def _view(
    plan: Plan,
    read: ImageReader,
    headers: list[Section],
    hidden: dict[Section, int],
    name: str,
    data: bytes,
) -> Image:
    """Read the image with adjusted segments.

    `hidden` maps each section that this view leaves out to the end address of its overlay."""
    image = read(name, data)
    segments, added = list(image.segments), list[Segment]()
    if plan.script.source.segments and headers:  # They are checked against the script instead.
        has_flags = has_stated_flags(plan)
        for number, segment in enumerate(segments):
            flags = _EVERYTHING if has_flags else segment.flags
            segments[number] = segment._replace(flags=flags) if segment.type == PT.LOAD else _UNUSED
        added += _implied_segments(headers)
        outside = (h for h in headers if not any(_loads(load, h) for load in image.loads))
        outside = (h for h in outside if h.data or not image.load_at(h.address))
        added += (_cover(PT.LOAD, [h]) for h in outside if h.data or not h.flags & SHF.TLS)
    for section, end in hidden.items():
        for own in (segments, added):
            for number, load in enumerate(own[:]):
                if load.type == PT.LOAD and _loads(load, section):
                    own[number], after = _without(load, section.address, end)
                    added.append(after)
    return replace(image, segments=(*segments, *added))


def _implied_segments(headers: list[Section]) -> Iterator[Segment]:
    for kind, belongs in _FOUND_BY.items():
        if own := sorted(filter(belongs, headers), key=lambda header: header.address):
            yield _cover(kind, own)
    yield from (_cover(PT.NOTE, [header]) for header in headers if header.type == SHT.NOTE)


def _cover(kind: PT, sections: list[Section]) -> Segment:
    first, start = sections[0], sections[0].address
    stored = [section for section in sections if section.data]
    sizes = _end(stored) - start if stored else 0, _end(sections) - start
    align = max(section.align for section in sections)
    return Segment(kind, _EVERYTHING, first.offset, start, start, *sizes, align)


def _loads(load: Segment, section: Section) -> bool:
    at = section.address - load.vaddr
    is_own = at >= load.filesz if section.type == SHT.NOBITS else section.offset - load.offset == at
    return 0 <= at < load.memsz and is_own


def _without(load: Segment, start: int, end: int) -> tuple[Segment, Segment]:
    """Return the parts of a segment before and after these addresses."""
    before, skipped = start - load.vaddr, min(end - load.vaddr, load.memsz)
    after = load._replace(
        offset=load.offset + skipped,
        vaddr=load.vaddr + skipped,
        paddr=load.paddr + skipped,
        filesz=max(load.filesz - skipped, 0),
        memsz=load.memsz - skipped,
    )
    return load._replace(filesz=min(load.filesz, before), memsz=before), after


def _joined(plan: Plan, audits: list[Audit]) -> Audit:
    """Combine the audits of all the views, each of which skipped only its hidden sections."""
    first, *rest = audits
    for other in rest:
        first.findings += [each for each in other.findings if not each.is_among(first.findings)]
        first.reasons += [each for each in other.reasons if each not in first.reasons]
        first.unchecked |= other.unchecked
        if (
            first.account
            and other.account
            and other.account.unchecked_loaded > first.account.unchecked_loaded
        ):
            first.account = other.account
    if rest:
        loaded = (s for s in plan.live if s.is_loaded and s not in plan.script.unmapped)
        in_overlays = sum(len(s.relocations) for s in loaded) - first.unchecked.total()
        first.checked = min(sum(each.checked for each in audits), in_overlays)
    return first
