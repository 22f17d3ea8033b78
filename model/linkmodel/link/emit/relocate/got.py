"""The global offset table, or GOT: the addresses that code cannot know until it is loaded.

Suppose that a shared library reads `extern int n`. Only the loader knows which module defines `n`,
and where that module lies. It could patch the address into every instruction that uses `n`, but
then each process would need its own copy of the code. So with -fPIC the compiler loads the address
from a *slot* in a writable table:

    mov n@GOTPCREL(%rip), %rax     load the address of n from its slot
    mov (%rax), %eax               load n

The GOT is part of the same module as the code, so the distance from the instruction to the slot is
fixed, and the linker fills it in. The loader patches only the slot.

The rule is that each symbol for which a relocation asks for a slot gets one, which holds the
symbol's address by the time that the code runs (rule got.slot). It gets there in one of three ways:

    the symbol is preemptible              a GLOB_DAT relocation: the loader looks the name up
    it is in this module, which can move   a RELATIVE relocation: the loader adds the base
    its address is fixed                   the linker stores the address

If the symbol is in this module, the linker may also rewrite the first `mov` as a `lea`, which needs
no slot (`relax.py`). Thread-local variables use other kinds of slot (`tls.py`).

Try `linkspec explain pic/global-goes-through-got`.
"""

from linkmodel.arch.table import Operand, RelocationType
from linkmodel.formats.elf.abi import SHT
from linkmodel.link.emit.places import Place
from linkmodel.link.emit.relocate import tls, words
from linkmodel.link.emit.state import WRITABLE, Link
from linkmodel.link.symbols import ResolvedSymbol

SLOT_WORDS = {
    Operand.GOT_SLOT: 1,
    Operand.TP_OFFSET_SLOT: 1,
    Operand.TP_DISTANCE_SLOT: 1,
    Operand.TLS_INDEX_SLOTS: 2,
    Operand.TLS_MODULE_SLOTS: 2,
    Operand.TLS_DESCRIPTOR: 2,
}
"""The operands that are GOT slots, and how many words each takes."""


def new_slot(link: Link, word_count: int = 1) -> Place:
    word = link.plan.arch.slot_size
    return link.table(".got", SHT.PROGBITS, WRITABLE, word).reserve(word_count * word, word)


def _gives_got(row: RelocationType) -> bool:
    return row.operand is Operand.GOT


class Got:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._slots: dict[tuple[Operand, ResolvedSymbol | None], Place] = {}
        if link.cpu.got_start == ".got" and link.plan.is_dynamic:  # Rule got.reserved.
            link.store_later(new_slot(link), link.linker_symbol("_DYNAMIC"))
        elif link.cpu.got_start == ".got" and link.has_row(_gives_got).any():
            new_slot(link)  # The table must exist before any code asks for its address.

    def slot(self, kind: Operand, target: ResolvedSymbol) -> Place:
        """Returns the slot of this kind for the target, and creates it on first use."""
        key = kind, None if kind is Operand.TLS_MODULE_SLOTS else target
        if key not in self._slots:
            self._slots[key] = new_slot(self._link, SLOT_WORDS[kind])
            self._fill(self._slots[key], kind, target)
        return self._slots[key]

    def _fill(self, slot: Place, kind: Operand, target: ResolvedSymbol) -> None:
        link, arch = self._link, self._link.plan.arch
        match kind:
            case Operand.GOT_SLOT if target.preemptible:
                words.import_symbol(link, slot, arch.dynamic.glob_dat, target)
            case Operand.GOT_SLOT:
                words.store_address(link, slot, target)
            case Operand.TP_OFFSET_SLOT:
                tls.store_tp_offset(link, slot, target)
            case Operand.TP_DISTANCE_SLOT:
                tls.store_tp_distance(link, slot, target)
            case Operand.TLS_INDEX_SLOTS:
                tls.store_module(link, slot, target)
                tls.store_dtp_offset(link, slot.plus(arch.slot_size), target)
            case Operand.TLS_MODULE_SLOTS:
                tls.store_module(link, slot, None)
            case Operand.TLS_DESCRIPTOR:
                tls.store_by_loader(link, slot, arch.dynamic.tls_descriptor, target)
