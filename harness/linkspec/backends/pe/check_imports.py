"""Checks that the import tables have every live import, and none that the link does not have."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from struct import pack

from linkmodel.pe.abi import DIRECTORY, SCN, WORD
from linkmodel.pe.image import Image
from linkmodel.pe.plan import Plan
from linkmodel.pe.tables import Descriptor, read_delay_descriptor, read_delay_imports, read_imports
from linkspec.backends.pe.result import PeAudit, serves

_DESCRIPTOR_SIZE = 20


def find_descriptors(plan: Plan, image: Image) -> tuple[Descriptor, ...]:
    is_gnu = plan.command.is_gnu
    delayed = _unlisted_descriptors(plan, image) if is_gnu else read_delay_imports(image)
    return (*read_imports(image), *delayed)


def _unlisted_descriptors(plan: Plan, image: Image) -> Iterator[Descriptor]:
    """GNU ld lists no delay-load descriptor in the directory, since to it they are ordinary data
    from dlltool. So they are found by their first two fields: 1, and the address of the DLL's
    name."""
    for dll in sorted({imported.dll for imported in plan.imports if plan.is_delayed(imported)}):
        for name in _find(image, dll.encode(errors="surrogateescape") + b"\0"):
            for address in _find(image, pack("<II", 1, name)):
                yield read_delay_descriptor(image, address)


def _find(image: Image, text: bytes) -> Iterator[int]:
    for segment in image.segments:
        at = -1
        while (at := segment.data.find(text, at + 1)) >= 0:
            yield segment.address + at


def import_tables(descriptors: Sequence[Descriptor]) -> Iterator[tuple[range, str]]:
    for address, dll, lookup, slots, _, handle in descriptors:
        size = WORD * len(slots)
        yield range(address, address + _DESCRIPTOR_SIZE), f"the descriptor for {dll}"
        yield range(lookup, lookup + size + WORD), f"the lookup table for {dll}"
        if slots and slots[0].address != lookup:
            yield range(slots[0].address, slots[0].address + size), f"the slots for {dll}"
        if handle is not None:
            yield range(handle, handle + WORD), f"the handle of {dll}"


def check_imports(audit: PeAudit, image: Image, descriptors: Sequence[Descriptor]) -> None:
    plan = audit.plan
    for descriptor in descriptors:
        if all(imported.dll.lower() != descriptor.dll.lower() for imported in plan.imports):
            message = f"it asks for {descriptor.dll}, from which nothing is imported"
            audit.fault("pe.import", message)
        if descriptor.is_bound:
            audit.fault("pe.import", f"the slots for {descriptor.dll} are marked as bound already")
        if descriptor.handle is None:
            _check_address_table(audit, image, descriptor)
        for slot in descriptor.slots:
            audit.slots[slot] = next((i for i in plan.imports if serves(slot, i, plan)), None)
            if audit.slots[slot] is None:
                how = "delay-loads" if slot.is_delayed else "imports"
                audit.fault("pe.import", f"it {how} {slot}, which nothing calls for")
    for imported in (imported for imported in plan.imports if imported in plan.live):
        if not any(serves(slot, imported, plan) for slot in audit.slots):
            is_delayed = plan.is_delayed(imported)
            rule, kind = ("pe.delay-load", "delayed ") if is_delayed else ("pe.import", "")
            audit.fault(rule, f"it has no {kind}slot for {imported.symbol} from {imported.dll}")
    tables = sorted(import_tables(descriptors), key=lambda table: table[0].start)
    for (span, name), (later, other) in pairwise(tables):
        if later.start < span.stop:
            audit.fault("pe.import", f"{name} and {other} overlap")


def _check_address_table(audit: PeAudit, image: Image, descriptor: Descriptor) -> None:
    """In the file, the address table is a copy of the lookup table, including its final zero."""
    if not descriptor.slots:
        return
    start, size = descriptor.slots[0].address, WORD * len(descriptor.slots)
    if image.read(start, size + WORD) != image.read(descriptor.lookup_table, size + WORD):
        audit.fault("pe.import", f"the slots for {descriptor.dll} differ from their lookup table")
    home, listed = image.segment_at(start), image.directory(DIRECTORY.IAT)
    is_listed = start in listed and start + size <= listed.stop
    if home and not home.flags & SCN.MEM_WRITE and not is_listed:
        message = f"the slots for {descriptor.dll} are read-only, and outside the IAT directory"
        audit.fault("pe.import", message)
