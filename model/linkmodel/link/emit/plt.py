"""The procedure linkage table: a jump for each function whose address only the loader knows.

The compiler writes a direct call. The linker points it at an entry, which jumps through a slot
(rule plt.call). Until the first call the slot leads back into the entry, and from there to the
loader, so that a function that is never called is never looked up (rule plt.lazy).
"""

from linkmodel.formats.abi import SHT
from linkmodel.link.emit import words
from linkmodel.link.emit.got import new_slot
from linkmodel.link.emit.places import Place
from linkmodel.link.emit.state import CODE, WRITABLE, Link, SymbolKey, key_of
from linkmodel.link.symbols import Target


class Plt:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._entries: dict[SymbolKey, Place] = {}
        self._stubs: dict[Place, Place] = {}

        # Rule got.reserved. The loader fills in the words after the first.
        word = link.plan.arch.word_size
        self._slots = link.table(".got.plt", SHT.PROGBITS, WRITABLE, word)
        reserved = self._slots.reserve(link.cpu.plt.reserved_slots * word, word)
        if link.plan.is_dynamic:
            link.store_later(reserved, link.mark("_DYNAMIC"))

    def entry(self, target: Target) -> Place:
        """For a function that the loader finds by name."""
        if key_of(target) not in self._entries:
            self._entries[key_of(target)] = self._add_entry(target, index=len(self._entries))
        return self._entries[key_of(target)]

    def _add_entry(self, target: Target, index: int) -> Place:
        link, code, word = self._link, self._link.cpu.plt, self._link.plan.arch.word_size
        plt = link.table(".plt", SHT.PROGBITS, CODE, code.entry_size)
        if index == 0:
            link.append_later(
                plt,
                code.header_size,
                code.align,
                lambda: code.header(plt.address, self._slots.address),
            )
        slot = self._slots.reserve(word)
        entry: Place = link.append_later(
            plt, code.entry_size, 1, lambda: code.entry(entry.value, slot.value, plt.address, index)
        )
        link.store_later(slot, entry.plus(code.lazy_offset))
        words.import_symbol(link, slot, link.plan.arch.dynamic.jump_slot, target)
        return entry

    def stub(self, target: Target) -> Place:
        """For an IFUNC, or an absolute address: a jump through a slot that is filled at start."""
        link, code = self._link, self._link.cpu.plt
        function = link.definition_of(target)  # So that all its names share the stub.
        if function not in self._stubs:
            slot = new_slot(link)
            words.store_address(link, slot, target)
            stubs = link.table(".plt.got", SHT.PROGBITS, CODE, code.stub_size)
            stub: Place = link.append_later(
                stubs, code.stub_size, code.stub_size, lambda: code.stub(stub.value, slot.value)
            )
            self._stubs[function] = stub
        return self._stubs[function]
