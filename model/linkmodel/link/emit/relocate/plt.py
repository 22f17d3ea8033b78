"""The procedure linkage table: a jump for each function whose address only the loader knows.

The compiler writes a direct call. The linker points it at an entry, which jumps through a slot
(rule plt.call). Until the first call the slot leads back into the entry, and from there to the
loader, so that a function that is never called is never looked up (rule plt.lazy).
"""

from linkmodel.arch.conventions import Code, PltAddresses
from linkmodel.formats.elf.abi import SHT
from linkmodel.link.emit.places import OutputSection, Place
from linkmodel.link.emit.relocate import words
from linkmodel.link.emit.relocate.got import new_slot
from linkmodel.link.emit.state import CODE, WRITABLE, Link, SymbolKey, key_of
from linkmodel.link.symbols import ResolvedSymbol


class Plt:
    def __init__(self, link: Link) -> None:
        self._link = link
        forms = link.protection or link.cpu
        self._code = forms.pic_plt if link.plan.command.is_position_independent else forms.plt
        self._entries: dict[SymbolKey, Place] = {}
        self._stubs: dict[tuple[Place, Code], Place] = {}

        # Rule got.reserved. The loader fills in the other words.
        word, layout = link.plan.arch.slot_size, link.plan.arch.reserved_words
        self._slots = link.table(".got.plt", SHT.PROGBITS, WRITABLE, word)
        first = self._slots.reserve(layout.total * word, word)
        if link.plan.is_dynamic and layout.dynamic is not None:
            reserved = first.plus(layout.dynamic * word)
            link.store_later(reserved, link.linker_symbol("_DYNAMIC"))

    @property
    def serves_anyone(self) -> bool:
        """An entry needs nothing of its caller, so it can stand for its function anywhere."""
        return self._code.unprepared_stub is None

    def entry(self, target: ResolvedSymbol) -> Place:
        """For a function that the loader finds by name."""
        if key_of(target) not in self._entries:
            self._entries[key_of(target)] = self._add_entry(target, number=len(self._entries))
        return self._entries[key_of(target)]

    def _add_entry(self, target: ResolvedSymbol, number: int) -> Place:
        link, code = self._link, self._code
        plt = link.table(".plt", SHT.PROGBITS, CODE, code.entry.size)
        if number == 0:
            self._append(plt, code.header, Place(self._slots))
        slot = self._slots.reserve(link.plan.arch.slot_size)
        entry = self._append(plt, code.entry, slot, number)
        header = Place(plt, code.header.state)
        unbound = header if code.lazy_offset is None else entry.plus(code.lazy_offset)
        link.store_later(slot, unbound)
        words.import_symbol(link, slot, link.plan.arch.dynamic.jump_slot, target)
        return entry

    def stub(self, target: ResolvedSymbol, is_prepared: bool) -> Place:
        """For an IFUNC, or an absolute address: a jump through a slot that is filled at start.

        `is_prepared` says that whoever comes here was compiled to call a PLT entry."""
        link, usual = self._link, self._code.stub
        code = usual if is_prepared else self._code.unprepared_stub or usual
        key = link.definition_of(target), code  # So that all its names share the stub.
        link.jumps_by_returning |= code is not usual
        if key not in self._stubs:
            slot = new_slot(link)
            words.store_address(link, slot, target)
            stubs = link.table(".plt.got", SHT.PROGBITS, CODE, usual.size)
            self._stubs[key] = self._append(stubs, code, slot)
        return self._stubs[key]

    def _append(self, table: OutputSection, code: Code, slot: Place, number: int = 0) -> Place:
        def contents() -> bytes:
            jump = PltAddresses(place.value, slot.value, self._slots.address, table.address, number)
            return code.write(jump)

        place = self._link.append_later(table, code.size, table.entsize, contents)
        self._link.mark(place, code.marks)
        return place.plus(code.state)
