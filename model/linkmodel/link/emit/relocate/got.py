"""The global offset table: words that hold what code cannot know until it is loaded.

Code refers to a slot at a fixed distance, and the loader patches the slot. So the code itself is
never written to, and every process can share it (rule got.slot).
"""

from linkmodel.arch.table import Operand, RelocationType
from linkmodel.formats.elf.abi import SHT
from linkmodel.link.emit.places import Place
from linkmodel.link.emit.relocate import words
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
        """All who ask the same of one symbol share a slot."""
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
                words.store_tp_offset(link, slot, target)
            case Operand.TP_DISTANCE_SLOT:
                words.store_tp_distance(link, slot, target)
            case Operand.TLS_INDEX_SLOTS:
                words.store_module(link, slot, target)
                words.store_dtp_offset(link, slot.plus(arch.slot_size), target)
            case Operand.TLS_MODULE_SLOTS:
                words.store_module(link, slot, None)
            case Operand.TLS_DESCRIPTOR:
                words.store_by_loader(link, slot, arch.dynamic.tls_descriptor, target)
