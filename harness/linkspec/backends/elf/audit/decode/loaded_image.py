"""The output as it will be in memory, and the value of each word after dynamic relocation."""

import re
from collections.abc import Container, Iterator
from functools import cached_property

import numpy as np

from linkmodel.arch.code import cpu_of
from linkmodel.arch.conventions import conventions_of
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
        """The `terms` of an address in this module: the load base if it can move, or else none."""
        self.tls = image.segment(PT.TLS)
        self.tls_block = Value(self.tls.vaddr if self.tls else 0, THREAD_LOCAL)
        self._recent = Segment(0, 0, 0, 0, 0, 0, 0, 0)
        self._filled = 0, 0, 0
        """The file-backed part of that segment: its start, end, and file offset minus address."""

        self.relocation_table = self._list_relocations()
        """All the dynamic relocations but those of type NONE, in the order that a loader takes."""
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
        """The bytes that the file stores for a range, without any zeros that the loader adds.

        None unless the whole range is loaded."""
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
        """The address ranges of the erratum veneers that `without_veneers` has undone."""
        find_veneers, image = self.cpu.veneers, self.image
        if find_veneers is None or self.data == image.data:
            return
        for load in (load for load in image.loads if load.flags & PF.X):
            code = image.contents(load)
            for home, veneer, size, original, _ in find_veneers(code, load.vaddr):
                if self.read(load.vaddr + home, len(original)) == original:
                    yield load.vaddr + veneer, load.vaddr + veneer + size

    def plain(self, address: int) -> int:
        """A code address without Arm's Thumb bit."""
        return address & ~self.arch.state_bit

    def instruction(self, address: int) -> Instruction | None:
        """Decode the instruction at a code address."""
        if self.arch.state_bit and not address & 1 and address % self.cpu.code_align:
            return None
        return self.cpu.decoder(address)(self.read(self.plain(address), self.cpu.longest))

    def wrapped(self, value: Value) -> Value:
        """Truncate a value to the size of an address."""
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
        """The dynamic relocation that fills the word at an address, if there is one."""
        if is_for_ifunc and address in self.startup_patches:
            return self.startup_patches[address][1]
        return self.patches.get(address)

    def word(self, address: int, is_for_ifunc: bool = False) -> Value:
        """The value of a word after dynamic relocation. A lazy slot counts as bound."""
        patch = self.patch(address, is_for_ifunc)
        if patch is not None:
            return self.meaning(patch)
        number = self.number(address)
        if number is None:
            raise Broken("relocation.value", f"reads the word at {address:#x}, which is not loaded")
        return Value(number)

    def with_words(self, value: Value, is_for_ifunc: bool = False) -> Value:
        """Replace each symbolic load in a value by the contents of the word that it reads."""
        for unknown, key, count in value.terms:
            if unknown is Unknown.WORD:
                held = self.word(key, is_for_ifunc).minus(Value.of(unknown, key))
                value = value.plus(held, count)
        return self.wrapped(value)

    def meaning(self, patch: Relocation) -> Value:
        """The value that a dynamic relocation writes."""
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
        """A dynamic symbol's value: its own if it cannot be preempted, and otherwise an unknown."""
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
        """The thread pointer. A program has it beside its TLS block, but a library's is unknown."""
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

    def assume_got(self) -> int | None:
        """The GOT's address, for code that does not compute it. `layout/implied_bases.py` later
        compares it with the value that other code gives the GOT's symbol."""
        got = self.bases.named_got
        # Where the GOT's symbol starts `.got`, DT_PLTGOT may point to another table.
        if got is None and (self.is_got_computed or conventions_of(self.arch).got_start != ".got"):
            got = self.image.tags.get(DT.PLTGOT)
        if got is None and not self.is_got_computed:
            got = self.bases.get(GOT_SYMBOL)
        self.bases.assumed_got = got
        return got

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
        """The dynamic symbols, by name."""
        named: dict[str, list[DynamicSymbol]] = {}
        for symbol in self.image.symbols[1:]:
            named.setdefault(symbol.name, []).append(symbol)
        return named

    @cached_property
    def startup_patches(self) -> dict[int, tuple[int, Relocation]]:
        """Whatever looks like an IRELATIVE record in a static program, with the record's address.

        The key is the place that the record patches. No header points to these records, since
        start-up code finds them between two linker-defined symbols. So they are used only for
        references to IFUNCs, and are checked against those symbols afterwards."""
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
        """The addresses of the CIEs and FDEs from here to the terminator, or to one in `known`."""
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
        """The addresses at which `needle` occurs in a range, which must be within one segment."""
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
    """Return the file with the instructions put back that a linker moved to avoid a CPU erratum.

    A branch to a veneer that holds one instruction and a branch back is equivalent to that
    instruction, so the rest of the audit need not know of it. A faulty veneer is not undone, and so
    shows as a change to its section's bytes."""
    if (find_veneers := cpu_of(plan.arch).veneers) is None:
        return image.data
    data, inputs = bytearray(image.data), None
    for load in image.loads:
        code = image.contents(load) if load.flags & PF.X else b""
        for home, veneer, size, original, may_be_thunk in find_veneers(code, load.vaddr):
            inputs = inputs or b"".join(section.data for section in plan.live if section.is_code)
            if may_be_thunk and original not in inputs:
                continue  # This is a thunk, which is followed from the relocation that leads to it.
            last = veneer + size - len(original)
            there, back = code[home : home + len(original)], code[last : veneer + size]
            if not _holds(inputs, there, last - home, back):
                data[load.offset + home : load.offset + home + len(original)] = original
    return bytes(data)


def _holds(inputs: bytes, first: bytes, distance: int, second: bytes) -> bool:
    """Whether the inputs have both branches, as a compiler's loop can look like a veneer."""
    found = inputs.find(first, max(-distance, 0))
    while found >= 0 and not inputs.startswith(second, found + distance):
        found = inputs.find(first, found + 1)
    return found >= 0
