"""What each dynamic relocation must leave in memory (rules got.slot, relocation.*).

Nothing is written here. A `Fixup` is a prediction, which `loader` carries out and which can as
well be held against the memory that a real loader left.
"""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from linkmodel.arch.table import Operand
from linkmodel.arch.x86_64 import X86_64
from linkmodel.formats.abi import DT, PF, SHN, STT
from linkmodel.formats.records import ADDR, Relocation
from linkmodel.load.bind import Binder, Definition, Purpose
from linkmodel.load.errors import Refused, Unmodelled
from linkmodel.load.initialise import dependency_order
from linkmodel.load.module import Module
from linkmodel.load.scope import Scope
from linkmodel.load.tls import place_blocks
from linkmodel.load.x86_64 import FIELD_TYPES

TYPES = X86_64.dynamic
TLS_TYPES = {TYPES.tls_module, TYPES.tls_dtp_offset, TYPES.tls_tp_offset, TYPES.tls_descriptor}
SLOT_TYPES = {TYPES.glob_dat, TYPES.jump_slot}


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
    action: Action
    value: int = 0
    source: int = 0
    size: int = ADDR.size
    definition: Definition | None = None

    @property
    def name(self) -> str:
        index = self.relocation.symbol
        return self.module.image.symbols[index].name if index else ""

    def encode(self, answer: int = 0) -> bytes:
        return ((self.value + answer) % (1 << 8 * self.size)).to_bytes(self.size, "little")


class Relocator:
    def __init__(self, scope: Scope, bases: Mapping[Module, int]) -> None:
        self.scope, self.dialect, self.bases = scope, scope.dialect, bases
        self.blocks = place_blocks(scope)
        self._binder = Binder(scope)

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
        claimed = image.relocations[: image.tags.get(DT.RELACOUNT, 0)]
        if any(relocation.type != TYPES.relative for relocation in claimed):
            raise Unmodelled(f"DT_RELACOUNT of {module} counts relocations that are not relative")
        for address in image.relr:
            yield self.fixup(module, Relocation(address, TYPES.relative, 0, image.word(address)))
        for table, is_lazy in (
            (image.relocations, False),
            (image.plt_relocations, self.is_lazy(module)),
        ):
            # An IFUNC's resolver may itself need the other relocations.
            for relocation in sorted(table, key=lambda r: r.type == TYPES.irelative):
                if is_lazy and relocation.type == TYPES.jump_slot:
                    self._check_writable(module, relocation.offset)
                    stub = base + image.word(relocation.offset)
                    yield Fixup(module, relocation, base + relocation.offset, Action.DEFER, stub)
                elif is_lazy and relocation.type not in (TYPES.irelative, TYPES.tls_descriptor):
                    raise self._invalid(module, relocation, "among the lazy relocations")
                elif relocation.type:
                    yield self.fixup(module, relocation)

    def fixup(self, module: Module, relocation: Relocation) -> Fixup:
        """The relocation's final effect, whether it is applied at the start or at a first call."""
        kind, addend, base = relocation.type, relocation.addend, self.bases[module]
        fixup = Fixup(module, relocation, base + relocation.offset, Action.STORE)
        self._check_writable(module, relocation.offset)
        if kind == TYPES.relative:
            return fixup._replace(value=base + addend)
        if kind == TYPES.irelative and self.dialect.ifunc:
            return fixup._replace(action=Action.ASK, source=base + addend)
        if kind in TLS_TYPES:
            return self._thread_local(self._bound(fixup, Purpose.DEFINITION))
        if kind == TYPES.copy:
            return self._copy(self._bound(fixup, Purpose.COPY))
        if kind in SLOT_TYPES and addend:
            raise Unmodelled(f"{module} has a GOT slot with an addend, which only some loaders add")
        if kind in SLOT_TYPES or kind == TYPES.word or kind in FIELD_TYPES[self.dialect.name]:
            purpose = Purpose.DEFINITION if kind == TYPES.jump_slot else Purpose.ADDRESS
            return self._symbolic(self._bound(fixup, purpose))
        raise self._invalid(module, relocation, f"which {self.dialect.name} does not apply")

    def address(self, definition: Definition | None) -> int:
        if definition is None:
            return 0
        module, symbol = definition
        stays = symbol.shndx == SHN.ABS and not self.dialect.moves_absolute
        return symbol.value + (0 if stays else self.bases[module])

    def _bound(self, fixup: Fixup, purpose: Purpose) -> Fixup:
        reference = fixup.module.image.symbols[fixup.relocation.symbol]
        return fixup._replace(definition=self._binder.bind(fixup.module, reference, purpose))

    def _symbolic(self, fixup: Fixup) -> Fixup:
        _, kind, index, addend = fixup.relocation
        if not index:
            raise Unmodelled(f"{fixup.module} has an {X86_64.relocation_name(kind)} of no symbol")
        row = X86_64.relocations[TYPES.word if kind in SLOT_TYPES else kind]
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
            case TYPES.tls_module:
                return fixup._replace(value=block.id)
            case TYPES.tls_dtp_offset:
                return fixup._replace(value=offset)
            case TYPES.tls_tp_offset:
                return fixup._replace(value=offset - block.depth)
        return fixup._replace(action=Action.DESCRIBE, value=offset - block.depth)

    def _check_writable(self, module: Module, address: int) -> None:
        load = module.image.load_at(address)
        if load is None:
            raise Unmodelled(f"{module} has a relocation at {address:#x}, outside its segments")
        may_unlock = self.dialect.patches_program_text or module is not self.scope.program
        if not (load.flags & PF.W or (module.image.has_text_relocations and may_unlock)):
            message = f"the loader faults on patching read-only memory at {address:#x} in {module}"
            raise Refused("relocation.text-is-marked", message)

    def _invalid(self, module: Module, relocation: Relocation, why: str) -> Refused:
        name = X86_64.relocation_name(relocation.type)
        return Refused("relocation.dynamic-is-valid", f"{module} has an {name}, {why}")
