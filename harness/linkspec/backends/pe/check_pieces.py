"""Checks that each live section is in the image, unchanged, with its permissions and in order."""

from collections import defaultdict
from itertools import pairwise

from linkmodel.pe.abi import SCN, permissions
from linkmodel.pe.coff import Section
from linkspec.backends.pe.layout import PeLayout, PePiece, piece_of
from linkspec.backends.pe.plan_facts import own_members
from linkspec.backends.pe.result import PeAudit
from linkspec.recover.pieces import first_difference, is_blank, occurrences

_DISTINCTIVE_BYTES = 4
"""A section with fewer fixed bytes may match by chance, or match what a linker generates."""
_ORDINARY_GROUPS = (".text", ".rdata", ".data", ".bss")
"""In these groups, GNU tools use the `$` suffix of a COMDAT section as a name, and not to sort
by."""


def check_pieces(audit: PeAudit, layout: PeLayout) -> None:
    for part, piece in layout.pieces.items():
        if part in audit.places and piece.size:
            _check_place(audit, layout, piece, audit.places[part])
        elif part in audit.plan.live and piece.size:
            _report_lost(audit, layout, piece)
    _check_order(audit, layout)
    _check_members(audit, layout)


def _check_place(audit: PeAudit, layout: PeLayout, piece: PePiece, address: int) -> None:
    assert audit.image
    segment = audit.image.segment_at(address, piece.size)
    if table := layout.table_at(address, piece.size):
        audit.fault("layout.no-overlap", f"{piece}, at {address:#x}, overlaps {table}")
    elif segment and not layout.suits(piece, address):
        has = permissions(segment.flags) or "no permission"
        message = f"{piece} needs {piece.needs}, and lies in {segment.name}, which has {has}"
        audit.fault("layout.permissions", message)
    elif segment and "W" in piece.needs:
        asked = piece.part.flags if isinstance(piece.part, Section) else 0
        if (segment.flags ^ asked) & SCN.MEM_SHARED:
            how = "not " if asked & SCN.MEM_SHARED else ""
            message = f"{piece} lies in {segment.name}, which is {how}shared between processes"
            audit.fault("layout.permissions", message)


def _report_lost(audit: PeAudit, layout: PeLayout, piece: PePiece) -> None:
    recovery = layout.recovery
    address = recovery.suggested.get(piece)
    if address is None:
        if not is_blank(piece) or layout.references(piece):
            drops = audit.plan.command.drops_unreachable
            rule = "gc.keeps-reachable" if drops else "layout.contents"
            audit.fault(rule, f"{piece} is nowhere in the image with its bytes unchanged")
        return
    where = f"references put {piece} at {address:#x}"
    if (offset := first_difference(piece, address, recovery.regions)) is not None:
        how = "outside the sections" if offset == piece.size else f"where byte {offset:#x} differs"
        audit.fault("layout.contents" if piece.data else "layout.bss", f"{where}, {how}")
    elif address % piece.align:
        audit.fault("layout.alignment", f"{where}, which is not a multiple of {piece.align}")
    else:
        other = next(recovery.neighbours(piece, address), "another section")
        audit.fault("layout.no-overlap", f"{where}, where it overlaps {other}")


def _check_order(audit: PeAudit, layout: PeLayout) -> None:
    """Sections such as `.x$a` and `.x$b` must be adjacent and sorted by name. Unwind data and
    sections that may be folded are left out, since no program can depend on their order."""
    assert audit.image
    sure = [
        (address, piece.size, piece.part)
        for piece, address in layout.recovery.places.items()
        if isinstance(piece.part, Section) and piece not in layout.recovery.guessed
    ]
    groups = defaultdict(list)
    for address, size, section in sure:
        may_fold = audit.plan.command.folds and not section.flags & SCN.MEM_WRITE
        is_free = section.comdat and (may_fold or section.group in _ORDINARY_GROUPS)
        if not is_free and section.group != ".xdata" and (size or "$" in section.name):
            groups[section.group, permissions(section.flags)].append((address, section))
    for (group, _), members in groups.items():
        members.sort(key=lambda member: (member[1].name, member[0]))
        for (address, section), (later, follower) in pairwise(members):
            if section.name == follower.name:
                continue
            gap = range(address + section.size, later)
            intruder = next((s for at, n, s in sure if n and at in gap and s.group != group), None)
            home = audit.image.segment_at(address, section.size)
            is_apart = home != audit.image.segment_at(later, follower.size)
            if gap.start > later:
                audit.fault("pe.grouped-sections", f"{section} does not come before {follower}")
            elif "$" in section.name and (intruder or is_apart):
                between = intruder or "the end of a section"
                audit.fault("pe.grouped-sections", f"{between} parts {section} from {follower}")


def _check_members(audit: PeAudit, layout: PeLayout) -> None:
    """Looks for each member that must not be extracted, in the space that no known section
    takes."""
    recovery, plan = layout.recovery, audit.plan
    sure = audit.places.keys() - audit.guessed
    unplaced = [piece for part, piece in layout.pieces.items() if part not in sure]
    unplaced += map(piece_of, plan.discarded)

    def is_distinctive(piece: PePiece) -> bool:
        fixed = sum(bool(byte & mask) for byte, mask in zip(piece.data, piece.mask, strict=True))
        return fixed >= _DISTINCTIVE_BYTES and not any(piece.data in p.data for p in unplaced)

    def is_in_spare_place(piece: PePiece) -> bool:
        return any(
            not any(recovery.neighbours(piece, at)) and not recovery.piece_at(at)
            for at in occurrences(piece, recovery.regions)
            if layout.suits(piece, at)
        )

    for member in (member for member in own_members(plan) if member not in plan.objects):
        pieces = (piece_of(s) for s in member.sections if s.is_loaded and s.group != ".pdata")
        found = [is_in_spare_place(piece) for piece in pieces if is_distinctive(piece)]
        if found and all(found):
            message = f"{member.name} is in the image, though nothing calls for it"
            audit.fault("archive.needed-member", message)
        elif found:
            audit.absent.add(member.name)
