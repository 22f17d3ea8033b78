"""What each dynamic relocation must leave in memory (rules got.slot, relocation.*).

Nothing is written here. A `Fixup` is a prediction, which `loader` carries out and which can as
well be held against the memory that a real loader left.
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
    DEFER = auto()  # It holds `value`, the way to the lazy resolver, until the first call.
    ASK = auto()  # It holds `value` plus what the IFUNC resolver at `source` returns.
    COPY = auto()  # It holds the bytes at `source`.
    DESCRIBE = auto()  # Two words: a function of the loader's that returns the second, `value`.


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
        """Only the loader writes to it. Where a GOT slot has no type of its own, none is known."""
        types = self.module.arch.dynamic
        return self.relocation.type in {types.glob_dat, types.jump_slot} - {types.word}

    def encode(self, answer: int = 0) -> bytes:
        return ((self.value + answer) % (1 << 8 * self.size)).to_bytes(self.size, "little")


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
        """Libraries go first, so that a copy takes a variable that is already relocated."""
        return dependency_order(self.scope)

    def is_lazy(self, module: Module) -> bool:
        """Rules plt.lazy and plt.bind-now."""
        now = module.image.binds_now or self.scope.start.environment.get("LD_BIND_NOW")
        can_wait = DT.JMPREL in module.image.tags and module is not self.scope.interpreter
        return self.dialect.lazy and can_wait and not now

    def at_start(self, module: Module) -> Iterator[Fixup]:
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
            # An IFUNC's resolver may itself need the other relocations.
            for relocation in sorted(table, key=lambda r: r.type == self.types.irelative):
                if is_lazy and relocation.type == self.types.jump_slot:
                    stub = base + image.word(relocation.offset)
                    yield self._word(module, relocation)._replace(action=Action.DEFER, value=stub)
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
            return fixup._replace(action=Action.ASK, source=base + addend)
        if kind in self._tls_types:
            return self._thread_local(self._bound(fixup, Purpose.DEFINITION))
        if kind == self.types.copy:
            return self._copy(self._bound(fixup, Purpose.COPY))
        if fixup.is_slot and addend:
            raise Unmodelled(f"{module} has a GOT slot with an addend, which only some loaders add")
        fields = self.loading.field_types.get(self.dialect.name, ())
        if fixup.is_slot or kind == self.types.word or kind in fields:
            purpose = Purpose.DEFINITION if kind == self.types.jump_slot else Purpose.ADDRESS
            return self._symbolic(self._bound(fixup, purpose))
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

    def _bound(self, fixup: Fixup, purpose: Purpose) -> Fixup:
        reference = fixup.module.image.symbols[fixup.relocation.symbol]
        return fixup._replace(definition=self._binder.bind(fixup.module, reference, purpose))

    def _symbolic(self, fixup: Fixup) -> Fixup:
        _, kind, index, addend = fixup.relocation
        if not index:
            name = self.arch.relocation_name(kind)
            raise Unmodelled(f"{fixup.module} has an {name} of no symbol")
        if addend and not fixup.definition and self.loading.may_drop_addend:
            raise Unmodelled(f"{fixup.module} adds to a missing name, which only some loaders do")
        row = self.arch.relocations[self.types.word if fixup.is_slot else kind]
        symbol = fixup.definition.symbol if fixup.definition else None
        operand = self.address(fixup.definition)
        if row.operand is Operand.SIZE:
            operand = symbol.size if symbol else 0
        elif symbol and symbol.type == STT.GNU_IFUNC and symbol.is_defined:
            fixup, operand = fixup._replace(action=Action.ASK, source=operand), 0
        return fixup._replace(value=row.compute(operand, addend, fixup.place, 0), size=row.size)

    def _copy(self, fixup: Fixup) -> Fixup:
        """A variable that has grown since the link is cut short, and glibc only warns."""
        room = fixup.module.image.symbols[fixup.relocation.symbol].size
        size = min(room, fixup.definition.symbol.size) if fixup.definition else 0
        return fixup._replace(action=Action.COPY, source=self.address(fixup.definition), size=size)

    def _thread_local(self, fixup: Fixup) -> Fixup:
        """Without a symbol, the relocation is about its own module's block."""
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
        return fixup._replace(action=Action.DESCRIBE, value=block.offset + offset)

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
