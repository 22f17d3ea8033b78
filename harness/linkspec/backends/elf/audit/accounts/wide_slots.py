"""Checks the upper halves of x32's GOT entries, which have eight bytes for a value of four.

Code reads all eight. For most dynamic relocations the loader writes only the lower half, so the
upper half keeps what the linker put there. The lower halves are checked as on any other CPU.
"""

from linkmodel.formats.elf.abi import DT
from linkspec.backends.elf.audit.accounts.routes import Routes
from linkspec.backends.elf.audit.tally import Fault, Faults

_ALL_ONES = 0xFFFFFFFF


def check_upper_halves(routes: Routes, is_lazy: bool) -> Faults:
    """An address is extended with zeros, and an offset from the thread pointer with its sign."""
    memory, arch = routes.memory, routes.memory.arch
    entries = {
        entry
        for slot, size in routes.slots.items()
        for entry in range(slot, slot + size, arch.slot_size)
    }
    if is_lazy and (table := memory.image.tags.get(DT.PLTGOT)) is not None:
        entries.update(table + n * arch.slot_size for n in range(arch.reserved_words.total))
    for entry in sorted(entries):
        patch, site = memory.patches.get(entry), routes.recovery.slots.get(entry)
        if patch and patch.type in arch.wide_types:
            continue
        lower, upper = memory.number(entry), memory.number(entry + arch.word_size)
        is_offset = site is not None and site.type.operand.is_thread_local and not patch
        wanted = _ALL_ONES if is_offset and lower and lower >> 31 else 0
        if upper is not None and upper != wanted:
            message = (
                f"the GOT entry at {entry:#x} has {upper:#x} in its upper half, not {wanted:#x}"
            )
            details = ("on x32 a GOT entry has eight bytes, and code reads all of them",)
            yield Fault("got.slot", "upper-half", message, details)
