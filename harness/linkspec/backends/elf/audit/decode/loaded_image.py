"""The output as it will be in memory, and what each word means once the loader has patched it."""

import re
from collections.abc import Container, Iterator
from functools import cached_property

import numpy as np

from linkmodel.arch.code import cpu_of
from linkmodel.arch.operations import Instruction
from linkmodel.arch.table import Operand, RelocationType
from linkmodel.formats.elf.abi import DF, DT, ET, PF, PT, SHN, STB, STT, STV
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.formats.elf.properties import is_x86
from linkmodel.formats.elf.records import WORD, Relocation, Segment, align_down, align_up
from linkmodel.formats.elf.tables import RELOCATION, Relocations, Table, joined, wrapped
from linkmodel.link.columns import of_types
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.decode.bases import Bases
from linkspec.backends.elf.audit.decode.values import (
    FIXED,
    THREAD_LOCAL,
    Broken,
    Unknown,
    Value,
)
from linkspec.backends.elf.audit.inputs.pieces import GOT_SYMBOL


def gives_got(row: RelocationType) -> bool:
    return row.operand is Operand.GOT


class LoadedImage:
    def __init__(self, plan: Plan, image: Image, data: bytes, bases: Bases | None = None) -> None:
        """`data` is the file's bytes, or what `without_veneers` makes of them."""
        self._plan, self.image, self.data = plan, image, data
        self.arch = arch = plan.arch
        self.cpu, self.bases = cpu_of(arch), bases or Bases(arch, image)
        self.word_size, self.slot_size = arch.word_size, arch.slot_size
        self.mask = (1 << 8 * arch.word_size) - 1
        self.is_program = plan.command.is_program
        self.has_retpolines = is_x86(arch.machine) and plan.command.has("z:retpolineplt")
        self.here = Value.of(Unknown.BASE).terms if image.header.type == ET.DYN else FIXED
        """The terms of an address in this module."""
        self.tls = image.segment(PT.TLS)
        self.tls_block = Value(self.tls.vaddr if self.tls else 0, THREAD_LOCAL)
        self._recent = Segment(0, 0, 0, 0, 0, 0, 0, 0)
        self._filled = 0, 0, 0
        """The part of that segment which comes from the file: start, end, and distance there."""

        self.relocation_table = self._list_relocations()
        """All the dynamic relocations that do something, in the order that a loader takes."""
        self.relocations = Relocations(self.relocation_table)
        self.patches = {relocation.offset: relocation for relocation in self.relocations}

    def _list_relocations(self) -> Table:
        image, listed = self.image, self.image.all_relocations
        if image.relr_table:
            packed = np.zeros(len(image.relr), RELOCATION)
            packed["offset"], packed["type"] = image.relr, self.arch.dynamic.relative
            packed["addend"] = wrapped(self.number(place) or 0 for place in image.relr)
            listed = joined((packed, listed), RELOCATION)
        return listed if listed["type"].all() else listed[listed["type"] != 0]

    def load_at(self, address: int) -> Segment | None:
        recent = self._recent
        if 0 <= address - recent.vaddr < recent.memsz:
            return recent
        load = self.image.load_at(address)
        if load:
            self._recent = load
            self._filled = load.vaddr, load.vaddr + load.filesz, load.offset - load.vaddr
        return load

    def stored(self, address: int, size: int, thread_local: bool = False) -> bytes | None:
        """The bytes that the file supplies; the rest are zeros. None unless all are loaded."""
        first, end, shift = self._filled
        if first <= address < address + size <= end and not thread_local:
            return self.data[address + shift : address + shift + size]
        load = self.tls if thread_local else self.load_at(address)
        if load is None or not 0 <= address - load.vaddr <= load.memsz - size:
            return None
        in_file = max(0, min(size, load.vaddr + load.filesz - address))
        if thread_local:
            return self.stored(address, in_file) if in_file else b""
        start = load.offset + address - load.vaddr
        return self.data[start : start + in_file]

    def find_code(self, pattern: bytes) -> Iterator[range]:
        """The addresses of each match of a regular expression in the executable segments."""
        for load in self.image.loads:
            if load.flags & PF.X:
                code = self.data[load.offset : load.offset + load.filesz]
                for match in re.finditer(pattern, code, re.DOTALL):
                    yield range(load.vaddr + match.start(), load.vaddr + match.end())

    def veneers(self) -> Iterator[tuple[int, int]]:
        """The spans of those whose instructions `without_veneers` has put back."""
        find_veneers, image = self.cpu.veneers, self.image
        if find_veneers is None or self.data == image.data:
            return
        for load in (load for load in image.loads if load.flags & PF.X):
            code = image.contents(load)
            for home, veneer, size, original, _ in find_veneers(code, load.vaddr):
                if self.read(load.vaddr + home, len(original)) == original:
                    yield load.vaddr + veneer, load.vaddr + veneer + size

    def plain(self, address: int) -> int:
        """A code address without its state."""
        return address & ~self.arch.state_bit

    def instruction(self, address: int) -> Instruction | None:
        """The one at a code address."""
        if self.arch.state_bit and not address & 1 and address % self.cpu.code_align:
            return None
        return self.cpu.decoder(address)(self.read(self.plain(address), self.cpu.longest))

    def wrapped(self, value: Value) -> Value:
        """As a register of this CPU would hold it."""
        return value if value.number <= self.mask else Value(value.number & self.mask, value.terms)

    def read(self, address: int, size: int) -> bytes:
        """Up to `size` bytes: fewer at the end of a segment."""
        first, end, shift = self._filled
        if first <= address < address + size <= end:
            return self.data[address + shift : address + shift + size]
        load = self.load_at(address)
        size = min(size, load.end - address) if load else 0
        return (self.stored(address, size) or b"").ljust(size, b"\0")

    def number(self, address: int) -> int | None:
        stored = self.stored(address, self.word_size)
        return None if stored is None else int.from_bytes(stored, "little")

    def patch(self, address: int, is_for_ifunc: bool = False) -> Relocation | None:
        if is_for_ifunc and address in self.startup_patches:
            return self.startup_patches[address][1]
        return self.patches.get(address)

    def word(self, address: int, is_for_ifunc: bool = False) -> Value:
        """A lazy slot counts as bound."""
        patch = self.patch(address, is_for_ifunc)
        if patch is not None:
            return self.meaning(patch)
        number = self.number(address)
        if number is None:
            raise Broken("relocation.value", f"reads the word at {address:#x}, which is not loaded")
        return Value(number)

    def with_words(self, value: Value, is_for_ifunc: bool = False) -> Value:
        """Replaces each word that the value was loaded from with that word's contents."""
        for unknown, key, count in value.terms:
            if unknown is Unknown.WORD:
                held = self.word(key, is_for_ifunc).minus(Value.of(unknown, key))
                value = value.plus(held, count)
        return self.wrapped(value)

    def meaning(self, patch: Relocation) -> Value:
        return self.wrapped(self._meaning(patch))

    def _meaning(self, patch: Relocation) -> Value:
        types, (_, kind, index, addend) = self.arch.dynamic, patch
        kind = self.arch.wide_types.get(kind, kind)
        if kind == types.relative:
            return Value(0, self.here).shifted(addend)
        if kind == types.irelative:
            return Value.of(Unknown.IFUNC, addend & self.mask)
        if kind in (types.word, types.glob_dat, types.jump_slot):
            return self.symbol(index).shifted(addend)
        is_own = index == 0 or self._binds_here(self.image.symbols[index])
        block = self.tls_block if is_own else Value.of(Unknown.TLS_BLOCK, index)
        variable = (self.symbol(index) if index else block).shifted(addend)
        if kind == types.tls_module:
            return block
        if kind == types.tls_dtp_offset:
            return variable.minus(block).shifted(-self.arch.tls.dtp_bias)
        if kind in (types.tls_tp_offset, types.tls_descriptor):
            return variable.minus(self.thread_pointer)
        if kind == self.arch.loading.negated_tp_offset:
            return self.thread_pointer.minus(variable).shifted(2 * addend)
        name = self.arch.relocation_name(kind)
        raise Broken("relocation.dynamic-is-valid", f"is patched by {name} at {patch.offset:#x}")

    def symbol(self, index: int) -> Value:
        """What the loader finds: here, if no other module can come first, or else unknown."""
        if not index:
            return Value(0, self.here)
        symbol = self.image.symbols[index]
        if not self._binds_here(symbol):
            return Value.of(Unknown.IMPORT, index)
        return self.definition(symbol)

    def definition(self, symbol: DynamicSymbol) -> Value:
        if symbol.shndx == SHN.ABS:
            return Value(symbol.value)
        if symbol.type == STT.GNU_IFUNC:
            return Value.of(Unknown.IFUNC, symbol.value)
        if symbol.type == STT.TLS:
            return self.tls_block.shifted(symbol.value)
        return Value(symbol.value, self.here)

    def _binds_here(self, symbol: DynamicSymbol) -> bool:
        tags = self.image.tags
        symbolic = DT.SYMBOLIC in tags or bool(tags.get(DT.FLAGS, 0) & DF.SYMBOLIC)
        private = symbol.bind == STB.LOCAL or symbol.visibility != STV.DEFAULT
        return symbol.is_defined and (self.is_program or symbolic or private)

    @cached_property
    def thread_pointer(self) -> Value:
        """In a program it is aligned, and next to the TLS block. A library cannot know it."""
        layout, tls = self.arch.tls, self.tls
        if self.is_program and tls:
            below = align_down(tls.vaddr - layout.gap, max(tls.align, 1))
            address = below if layout.is_above else align_up(tls.end, tls.align)
            return Value(address & self.mask, THREAD_LOCAL)
        return Value.of(Unknown.THREAD_POINTER)

    @cached_property
    def is_got_computed(self) -> bool:
        sites, is_live = self._plan.inputs.sites, self._plan.is_live
        return bool((of_types(self.arch, gives_got, sites.type) & is_live[sites.section]).any())

    @property
    def stated_got(self) -> int | None:
        """The GOT's address, where no live code computes it."""
        return None if self.is_got_computed else self.bases.get(GOT_SYMBOL)

    def tls_index(self, address: int) -> Value:
        """What `__tls_get_addr` returns for the module and the offset at this address."""
        module, patch = self.word(address), self.patches.get(address)
        if self.is_program and module == Value(1):
            module = self.tls_block
        elif patch is None or patch.type != self.arch.dynamic.tls_module:
            raise Broken("relocation.tls", f"uses {address:#x}, which names no module")
        offset = self.word(address + self.slot_size).shifted(self.arch.tls.dtp_bias)
        return self.wrapped(module.plus(offset))

    @cached_property
    def named(self) -> dict[str, list[DynamicSymbol]]:
        named: dict[str, list[DynamicSymbol]] = {}
        for symbol in self.image.symbols[1:]:
            named.setdefault(symbol.name, []).append(symbol)
        return named

    @cached_property
    def startup_patches(self) -> dict[int, tuple[int, Relocation]]:
        """What look like IRELATIVE records in a static program, by place, each with its address.

        No header points to them: start-up code finds them between two linker-defined symbols. So
        they are used only for IFUNC references, and checked against those symbols afterwards."""
        if self.image.dynamic:
            return {}
        form, word = self.arch.relocation_format, self.word_size
        info = form.pack(Relocation(0, self.arch.dynamic.irelative, 0, 0))[word : 2 * word]
        records = (
            (address - word, self.read(address - word, form.record.size))
            for load in self.image.loads
            for address in self.find(info, load.vaddr, load.end)
        )
        size = form.record.size
        unpacked = ((at, form.unpack(raw)[0]) for at, raw in records if len(raw) == size)
        return {
            record.offset: (at, record if form.has_addends else record._replace(addend=stored))
            for at, record in unpacked
            if (stored := self.number(record.offset)) is not None
        }

    def unwind_records(self, address: int, known: Container[int] = ()) -> list[int]:
        """The records from here to the terminator, or to one that is known, as an unwinder with no
        search table reads them."""
        load = self.load_at(address)
        if load is None:
            return []
        records, data, shift = [], self.data, load.offset - load.vaddr
        last, end, unpack_from = load.vaddr + load.filesz - WORD.size, load.end, WORD.unpack_from
        while address <= last and address not in known:
            (length,) = unpack_from(data, address + shift)
            if not length or address + length >= end:
                break
            records.append(address)
            address += 4 + length
        return records

    def find(self, needle: bytes, start: int, end: int) -> Iterator[int]:
        """The addresses of the needle's copies in a span of one segment."""
        load = self.load_at(start) or self.load_at(end - 1)
        if load is None:
            return
        start = max(start, load.vaddr)
        shift = load.offset - load.vaddr
        stop = min(end, load.vaddr + load.filesz) + shift
        found = self.data.find(needle, start + shift, stop)
        while found >= 0:
            yield found - shift
            found = self.data.find(needle, found + 1, stop)


def without_veneers(plan: Plan, image: Image) -> bytes:
    """Puts back the instructions that a linker moved away to avoid an erratum of the CPU.

    A branch to a veneer that holds one instruction and a branch back does what that instruction
    did, so the rest of the audit need not know of it. A faulty veneer is left as it is, and so
    shows as a change to its section's bytes."""
    if (find_veneers := cpu_of(plan.arch).veneers) is None:
        return image.data
    data, inputs = bytearray(image.data), None
    for load in image.loads:
        code = image.contents(load) if load.flags & PF.X else b""
        for home, veneer, size, original, may_be_thunk in find_veneers(code, load.vaddr):
            inputs = inputs or b"".join(section.data for section in plan.live if section.is_code)
            if may_be_thunk and original not in inputs:
                continue  # A relocation leads here, and is followed as through any thunk.
            last = veneer + size - len(original)
            there, back = code[home : home + len(original)], code[last : veneer + size]
            if not _holds(inputs, there, last - home, back):
                data[load.offset + home : load.offset + home + len(original)] = original
    return bytes(data)


def _holds(inputs: bytes, first: bytes, distance: int, second: bytes) -> bool:
    """A compiler's loop can have the shape of a veneer."""
    found = inputs.find(first, max(-distance, 0))
    while found >= 0 and not inputs.startswith(second, found + distance):
        found = inputs.find(first, found + 1)
    return found >= 0
