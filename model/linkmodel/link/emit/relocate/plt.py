"""The procedure linkage table, or PLT: how code calls a function that only the loader can find.

For `puts("hi")` the compiler writes a direct call, which holds the distance to its target. If
`puts` is in a shared library, there is no such distance at link time. So the linker adds a small
piece of code, a PLT *entry*, and makes the call go there. The entry jumps through a GOT slot:

    .text      call puts@plt
    .plt       puts@plt: jmp *slot(%rip)
    .got.plt   slot: the loader stores the address of puts here, for a JUMP_SLOT relocation

The rule is that a call to a preemptible function goes through a PLT entry, and other calls can go
straight to the function (rule plt.call).

Many imported functions are never called, so a slot may be bound *lazily*. The linker makes it lead
back into the PLT, to code that calls the loader. On the first call the loader looks the name up and
overwrites the slot (rule plt.lazy). `arch/x86_64/plt.py` shows that code.

C requires all pointers to one function to be equal. If a program that was compiled without -fPIC or
-fPIE takes the address of `puts`, the linker must supply one, and has only that of the PLT entry.
So it makes the entry *canonical*: it puts that address in the program's dynamic symbol for `puts`,
and the loader then gives it to every module that asks for the address of `puts`.

Try `linkspec explain plt/lazy-binding`, and then `linkspec explain pic/function-has-one-address`.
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
    def is_standalone(self) -> bool:
        """Whether an entry works for any caller, and so can serve as its function's address.

        On i386 a position-independent entry does not: it needs the address of the GOT in %ebx."""
        return self._code.unprepared_stub is None

    def entry(self, target: ResolvedSymbol) -> Place:
        """Returns the entry for a preemptible function, and creates it on first use."""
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
        # Until the loader binds it, the slot leads back into the PLT.
        unbound = header if code.lazy_offset is None else entry.plus(code.lazy_offset)
        link.store_later(slot, unbound)
        words.import_symbol(link, slot, link.plan.arch.dynamic.jump_slot, target)
        return entry

    def stub(self, target: ResolvedSymbol, is_prepared: bool) -> Place:
        """Returns a jump through a slot that is never lazy, for an IFUNC or an absolute address.

        `is_prepared` says that the caller was compiled to call a PLT entry, and so has set up any
        register that the entry needs."""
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
        """Reserves room for this code, which is written after the layout."""

        def contents() -> bytes:
            jump = PltAddresses(place.value, slot.value, self._slots.address, table.address, number)
            return code.write(jump)

        place = self._link.append_later(table, code.size, table.entsize, contents)
        self._link.add_mapping_symbols(place, code.marks)
        return place.plus(code.state)
