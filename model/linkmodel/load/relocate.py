"""Applying the dynamic relocations (rules got.slot, plt.lazy, relocation.*).

Wherever a module holds an address that the linker could not know, the linker leaves a dynamic
relocation. It has a place, a type, an addend A and perhaps a symbol. With B for the module's base,
and S for the address of the definition that bind.py finds, the main types store:

    RELATIVE    B + A, a pointer to something in the module itself
    a word      S + A, a pointer to a symbol, such as R_X86_64_64
    GLOB_DAT    S, in a GOT slot
    JUMP_SLOT   S, in the GOT slot that a PLT entry jumps through
    COPY        the bytes of a library's variable, in the program's own copy of it
    IRELATIVE   what the function at B + A returns, which is how an IFUNC chooses its code

Looking a symbol up is slow, and most functions are never called in one run. So a JUMP_SLOT can be
bound lazily. At the start, the loader only adds B to what the linker put in the slot, which is an
address in the PLT. The first call therefore stays in the PLT, which calls the loader's resolver
with the index of the relocation. The resolver looks the symbol up, stores its address in the slot
and jumps to it. Later calls go straight through the slot. `-z now` and LD_BIND_NOW turn this off.

This file writes no memory. It describes each relocation's effect as a `Fixup`, which loader.py
carries out, and which can also be compared with the memory that a real loader left.
"""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import DT, PF, SHN, STT
from linkmodel.formats.elf.records import Relocation
from linkmodel.load.bind import Binder, Definition, Purpose
from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.initialise import dependency_order
from linkmodel.load.module import Module
from linkmodel.load.scope import Scope
from linkmodel.load.tls import place_blocks


class Action(Enum):
    STORE = auto()  # The place holds `value`.
    LAZY = auto()  # It holds `value`, which leads to the lazy resolver, until the first call.
    IFUNC = auto()  # It holds `value` plus what the IFUNC resolver at `source` returns.
    COPY = auto()  # It holds the bytes at `source`.
    TLS_DESCRIPTOR = auto()  # Two words: a function of the loader, and `value`, which it returns.


class Fixup(NamedTuple):
    module: Module
    relocation: Relocation
    place: int
    size: int
    action: Action
    value: int = 0
    source: int = 0
    definition: Definition | None = None

    @property
    def name(self) -> str:
        index = self.relocation.symbol
        return self.module.image.symbols[index].name if index else ""

    @property
    def is_slot(self) -> bool:
        """Whether the place is a GOT slot, which only the loader writes. On a CPU without GLOB_DAT,
        a data slot cannot be told from a pointer variable, and does not count."""
        types = self.module.arch.dynamic
        return self.relocation.type in {types.glob_dat, types.jump_slot} - {types.word}

    def encode(self, resolved: int = 0) -> bytes:
        """The bytes that it stores. `resolved` is what an IFUNC's resolver returned."""
        return ((self.value + resolved) % (1 << 8 * self.size)).to_bytes(self.size, "little")


class Relocator:
    def __init__(self, scope: Scope, bases: Mapping[Module, int]) -> None:
        self.scope, self.dialect, self.bases = scope, scope.dialect, bases
        self.arch, self.types, self.loading = scope.arch, scope.arch.dynamic, scope.arch.loading
        self.blocks = place_blocks(scope)
        self._binder = Binder(scope)
        self._tls_types = {
            *(self.types.tls_module, self.types.tls_dtp_offset, self.types.tls_tp_offset),
            *(self.types.tls_descriptor, self.loading.negated_tp_offset),
        }

    def order(self) -> list[Module]:
        """Libraries go first, so that a COPY relocation copies a variable that is already
        relocated."""
        return dependency_order(self.scope)

    def is_lazy(self, module: Module) -> bool:
        """Whether the module's JUMP_SLOT relocations wait for a call (rules plt.lazy,
        plt.bind-now)."""
        now = module.image.binds_now or self.scope.start.environment.get("LD_BIND_NOW")
        can_wait = DT.JMPREL in module.image.tags and module is not self.scope.interpreter
        return self.dialect.lazy and can_wait and not now

    def at_start(self, module: Module) -> Iterator[Fixup]:
        """The fixups that are applied before the program starts, in order."""
        image, base = module.image, self.bases[module]
        if image.relr and not self.dialect.relr:
            raise Unmodelled(f"{module} has DT_RELR, which not every {self.dialect.name} reads")
        count = image.relocation_format.count_tag
        claimed = image.relocations[: image.tags.get(count, 0)]
        if any(relocation.type != self.types.relative for relocation in claimed):
            raise Unmodelled(f"DT_{count.name} of {module} counts some that are not relative")
        patched = [r.offset for r in (*image.relocations, *image.plt_relocations) if r.type]
        if self.arch.implicit_addends and len(set(patched)) < len(patched):
            raise Unmodelled(f"in {module} one relocation's result is another's addend")
        for address in image.relr:
            relative = Relocation(address, self.types.relative, 0, image.word(address))
            yield self.fixup(module, relative)
        allowed_in_plt = [self.types.tls_descriptor]
        if module.arch.loading.lazy_table_takes_ifuncs:
            allowed_in_plt.append(self.types.irelative)
        tables = (image.relocations, False), (image.plt_relocations, self.is_lazy(module))
        for table, is_lazy in tables:
            # IRELATIVE goes last, since an IFUNC's resolver may depend on the other relocations.
            for relocation in sorted(table, key=lambda r: r.type == self.types.irelative):
                if is_lazy and relocation.type == self.types.jump_slot:
                    stub = base + image.word(relocation.offset)
                    yield self._word(module, relocation)._replace(action=Action.LAZY, value=stub)
                elif is_lazy and relocation.type not in allowed_in_plt:
                    raise self._invalid(module, relocation, "among the lazy relocations")
                elif relocation.type:
                    yield self.fixup(module, relocation)

    def fixup(self, module: Module, relocation: Relocation) -> Fixup:
        """The relocation's final effect, whether it is applied at the start or at a first call."""
        kind, addend, base = relocation.type, relocation.addend, self.bases[module]
        fixup = self._word(module, relocation)
        if kind in self.loading.unmodelled_types.get(self.dialect.name, ()):
            name = self.arch.relocation_name(kind)
            raise Unmodelled(f"{module} has an {name}, which only some loaders apply")
        if kind == self.types.relative:
            return fixup._replace(value=base + addend)
        if kind == self.types.irelative and self.dialect.ifunc:
            return fixup._replace(action=Action.IFUNC, source=base + addend)
        if kind in self._tls_types:
            return self._thread_local(self._with_definition(fixup, Purpose.DEFINITION))
        if kind == self.types.copy:
            return self._copy(self._with_definition(fixup, Purpose.COPY))
        if fixup.is_slot and addend:
            raise Unmodelled(f"{module} has a GOT slot with an addend, which only some loaders add")
        fields = self.loading.field_types.get(self.dialect.name, ())
        if fixup.is_slot or kind == self.types.word or kind in fields:
            purpose = Purpose.DEFINITION if kind == self.types.jump_slot else Purpose.ADDRESS
            return self._symbolic(self._with_definition(fixup, purpose))
        raise self._invalid(module, relocation, f"which {self.dialect.name} does not apply")

    def address(self, definition: Definition | None) -> int:
        if definition is None:
            return 0
        module, symbol = definition
        stays = symbol.shndx == SHN.ABS and not self.dialect.moves_absolute
        return symbol.value + (0 if stays else self.bases[module])

    def _word(self, module: Module, relocation: Relocation) -> Fixup:
        self._check_writable(module, relocation.offset)
        place = self.bases[module] + relocation.offset
        return Fixup(module, relocation, place, self.arch.word_size, Action.STORE)

    def _with_definition(self, fixup: Fixup, purpose: Purpose) -> Fixup:
        reference = fixup.module.image.symbols[fixup.relocation.symbol]
        return fixup._replace(definition=self._binder.bind(fixup.module, reference, purpose))

    def _symbolic(self, fixup: Fixup) -> Fixup:
        _, kind, index, addend = fixup.relocation
        if not index:
            name = self.arch.relocation_name(kind)
            raise Unmodelled(f"{fixup.module} has an {name} of no symbol")
        if addend and not fixup.definition and self.loading.may_drop_addend:
            raise Unmodelled(
                f"{fixup.module} has an addend on a missing symbol, which some loaders drop"
            )
        row = self.arch.relocations[self.types.word if fixup.is_slot else kind]
        symbol = fixup.definition.symbol if fixup.definition else None
        operand = self.address(fixup.definition)
        if row.operand is Operand.SIZE:
            operand = symbol.size if symbol else 0
        elif symbol and symbol.type == STT.GNU_IFUNC and symbol.is_defined:
            fixup, operand = fixup._replace(action=Action.IFUNC, source=operand), 0
        return fixup._replace(value=row.compute(operand, addend, fixup.place, 0), size=row.size)

    def _copy(self, fixup: Fixup) -> Fixup:
        """If the variable has grown since the link, only its start is copied, and glibc just
        warns."""
        room = fixup.module.image.symbols[fixup.relocation.symbol].size
        size = min(room, fixup.definition.symbol.size) if fixup.definition else 0
        return fixup._replace(action=Action.COPY, source=self.address(fixup.definition), size=size)

    def _thread_local(self, fixup: Fixup) -> Fixup:
        """tls.py explains these. A relocation with no symbol refers to its own module's block."""
        if fixup.definition is None or fixup.definition.module not in self.blocks:
            raise Unmodelled(f"{fixup.module} refers to thread-local storage that does not exist")
        module, symbol = fixup.definition
        block, offset = self.blocks[module], symbol.value + fixup.relocation.addend
        match fixup.relocation.type:
            case self.types.tls_module:
                return fixup._replace(value=block.id)
            case self.types.tls_dtp_offset:
                return fixup._replace(value=offset - self.arch.tls.dtp_bias)
            case self.types.tls_tp_offset:
                return fixup._replace(value=block.offset + offset)
            case self.loading.negated_tp_offset:
                return fixup._replace(value=fixup.relocation.addend - block.offset - symbol.value)
        return fixup._replace(action=Action.TLS_DESCRIPTOR, value=block.offset + offset)

    def _check_writable(self, module: Module, address: int) -> None:
        load = module.image.load_at(address)
        if load is None:
            raise Unmodelled(f"{module} has a relocation at {address:#x}, outside its segments")
        may_unlock = self.dialect.patches_program_text or module is not self.scope.program
        if not (load.flags & PF.W or (module.image.has_text_relocations and may_unlock)):
            message = f"the loader faults on patching read-only memory at {address:#x} in {module}"
            raise Refused("relocation.text-is-marked", message)

    def _invalid(self, module: Module, relocation: Relocation, why: str) -> Refused:
        name = self.arch.relocation_name(relocation.type)
        return Refused("relocation.dynamic-is-valid", f"{module} has an {name}, {why}")
