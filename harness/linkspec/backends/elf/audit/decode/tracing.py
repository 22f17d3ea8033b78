"""Follows each site to what it refers to at run time, and compares that with its target.

A target that is in none of the module's pieces, such as an import or an absolute symbol, can be
checked at once. For any other, the site makes a *claim*: the address at which its goal must start
if the site is right. The solver then compares the claims with the layout.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Base, BranchStub, Operand
from linkmodel.formats.elf.abi import DT, SHF, STB, STT, STV
from linkmodel.formats.elf.file import Section
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import bounded_section
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.decode.fields import Fields, Moved
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.reading import (
    STRAY_WEAK_CALL,
    Reader,
    Reading,
    gives_tls_base,
)
from linkspec.backends.elf.audit.decode.stubs import Stub, Stubs
from linkspec.backends.elf.audit.decode.values import FIXED, Broken, Unknown, Unreadable, Value
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.inputs.inventory import STARTUP_BOUNDS
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference, Role

_SOMETIMES_MADE = ("__dso_handle", "__GNU_EH_FRAME_HDR", "_DYNAMIC")
_MAY_BE_ZERO = ("_array_start", "_array_end", *STARTUP_BOUNDS)
_MOST_THUNKS = 4
_LONGEST_CALL = 8
_BYTES_TO_COMPARE = 32
"""The bytes compared to tell a function from a thunk. The first few may all be in windows."""
_OWN_MODULE_ONLY = (Operand.TP_OFFSET, Operand.DTP_OFFSET)


class Trace(NamedTuple):
    """What one site leads to. The site is right if it has no trouble, and its claim is true."""

    claim: int | None = None
    reading: Reading | None = None
    stub: int | None = None
    """The address of the PLT entry on the way."""
    trouble: Broken | Unreadable | None = None
    may_be_diverted: bool = False


def has_same_low_bits(reference: Reference, reading: Reading, error: int) -> bool:
    """Whether an error is only in the high bits that the site's fields are too narrow to hold."""
    width = max(site.type.width for site in reading.steps or (reference,))
    return bool(width) and not error % (1 << width)


class SiteTracer:
    def __init__(self, plan: Plan, memory: LoadedImage) -> None:
        self.plan, self.memory, self.cpu = plan, memory, memory.cpu
        self.reader, self.stubs = Reader(memory), Stubs(memory)
        self.has_diversions = plan.command.may_skip_jumps or bool(plan.split_stacks)
        self._fields: Fields | None = None
        """The fields of the piece that is being traced."""

    def trace(self, piece: Piece, address: int, moved: Moved) -> Iterator[Trace]:
        fields = self._fields = Fields(self.reader.anchors, piece, address, moved)
        for reference in piece.references:
            yield self._follow(fields, reference)
        self._fields = None

    def _follow(self, fields: Fields, reference: Reference) -> Trace:
        if self.plan.unknowns and self.plan.is_ambiguous(reference.target):
            # Only to skip any later sites of a relaxed sequence.
            with suppress(Broken, Unreadable):
                self.reader.read(fields, reference)
            return Trace(trouble=Unreadable("the symbol is ambiguous"))
        reading = None
        try:
            reading = self.reader.read(fields, reference)
            if reading is None or reading.is_part:
                return Trace(None, reading)
            return self.settle(reference, reading)
        except (Broken, Unreadable) as trouble:
            return Trace(None, reading, None, trouble.with_traceback(None))

    def stub_at(self, address: int | None) -> Stub | None:
        return None if address is None else self.stubs.at(address, self.got_register())

    def got_register(self) -> int | None:
        """The GOT address that callers of the PLT keep in a register, if the CPU has one."""
        if self.cpu.linkage.got_register is None:
            return None
        if self._fields:
            return self._fields.known_got()
        return self.reader.anchors.agreed_got(1) or self.memory.image.tags.get(DT.PLTGOT)

    def settle(self, reference: Reference, reading: Reading) -> Trace:
        """Compare the value that a site implies with its target. May raise Broken or Unreadable."""
        target, operand = reference.target, reference.type.operand
        definition = target.definition
        if reference.type.branch_stub is BranchStub.THUNK:
            reading = self._past_thunks(reference, reading)
        if operand is Operand.SIZE:
            if self._is_imported(reference, reading.value, Unknown.SIZE):
                return Trace(None, reading)
            return self._constant(reference, reading, definition.size)
        if operand is not Operand.SYMBOL and operand is not Operand.CALL:
            if gives_tls_base(reference):
                return Trace(None, reading)
            self._check_slot_is_bound(reference, reading)
        if target.preemptible and self._needs_loader(reference, reading):
            return self._import(reference, reading)
        if self.has_diversions and reference.is_call and self._may_be_diverted(reference):
            return Trace(None, reading, may_be_diverted=True)
        if reference.goal is not None:
            return self._claim(reference, reading, reference.goal)
        if definition.kind is Kind.ABSOLUTE:
            return self._constant(reference, reading, definition.value)
        if definition.kind is Kind.UNDEFINED:
            return self._undefined(reference, reading)
        raise Unreadable("the target is in no live, loaded section")

    def _past_thunks(self, reference: Reference, reading: Reading) -> Reading:
        goal, addend = reference.goal, reference.relocation.addend + reference.type.ahead
        is_own = not reference.target.preemptible and not reference.is_to_ifunc
        for _ in range(_MOST_THUNKS):
            address = reading.value.shifted(addend)
            offset = reference.distance + addend
            if goal and is_own and self._starts_like(goal, offset, address, _BYTES_TO_COMPARE):
                break  # A function may itself be no more than a jump.
            destination = self.stubs.past_landing_pad(address) if reading.thunks else None
            if not (destination and goal and self._starts_like(goal, offset, destination)):
                destination = self.stubs.thunk_at(address)
            if destination is None:
                break
            thunks = (*reading.thunks, address.number)
            reading = reading._replace(value=destination.shifted(-addend), thunks=thunks)
        return reading

    def _starts_like(self, goal: Piece, offset: int, address: Value, size: int = 8) -> bool:
        """Whether the code at an address looks like the goal's code at this offset."""
        memory = self.memory
        if (offset ^ address.number) & memory.arch.state_bit and goal.align > 1:
            return False
        if (
            goal.section
            and goal.section in self.plan.script.unmapped
            and (homes := self._homes_of(goal.section))
        ):
            return any(0 <= address.number - home.address < home.size for home in homes)
        code = memory.read(memory.plain(address.number), size)
        return goal.pattern.matches_part(memory.plain(offset), code)

    def _homes_of(self, section: Section) -> list[Section]:
        """The output sections that may hold a section which has no bytes in memory to compare.

        That is so for code under NOLOAD, or in another overlay."""
        home = self.plan.script.homes.get(section)
        return [
            each for each in Hints(self.memory.image).sections if home and each.name == home.name
        ]

    def _needs_loader(self, reference: Reference, reading: Reading) -> bool:
        """Whether the site must go through a dynamic symbol, or does so though it need not."""
        definition = reference.target.definition
        if reading.value.key_of(Unknown.IMPORT) is not None:
            return True
        if definition.kind is Kind.UNDEFINED and self.memory.is_program:
            # A program may resolve the symbol to zero. -z dynamic-undefined-weak forbids that,
            # except where the loader would have to patch code, or the data of a program that is not
            # a PIE.
            is_patchable = self.memory.here and reference.piece.flags & SHF.WRITE
            is_indirect = reference.type.operand is not Operand.SYMBOL
            is_asked = reference.target.weak_reference and not self.plan.command.no_interpreter
            return is_asked and bool(is_indirect or is_patchable)
        if definition.kind is Kind.UNDEFINED and self._bounds_dropped_section(reference.target):
            return False  # GNU ld defines this symbol itself, as zero.
        if reference.goal and reference.goal.role is Role.COPY:
            is_untyped = definition.type == STT.NOTYPE and self.stub_at(reading.value.number)
            return bool(reference.is_call or is_untyped or reading.value.terms != self.memory.here)
        if definition.kind is Kind.ABSOLUTE and reference.is_call:
            value = reading.value
            return value.terms == self.memory.here and bool(self.stub_at(value.number))
        is_free = definition.kind in (Kind.LINKER, Kind.ABSOLUTE)
        is_own = reference.goal is not None and reference.type.operand in _OWN_MODULE_ONLY
        return not (is_free or is_own)

    def _bounds_dropped_section(self, target: ResolvedSymbol) -> bool:
        name = bounded_section(target.name) if target.weak_reference else None
        return bool(name) and any(s.name == name for s in self.plan.inputs.all_sections)

    def _check_slot_is_bound(self, reference: Reference, reading: Reading) -> None:
        image = self.memory.image
        patch = self.memory.patches.get(reading.slot or 0)
        if patch and patch.type == self.memory.arch.dynamic.jump_slot:
            if reference.is_call and not image.binds_now:
                raise Unreadable("a call through a lazy slot, but not through its PLT entry")
            if not reference.is_call and (image.symbols[patch.symbol].value or not image.binds_now):
                raise Broken("got.slot", "reads a PLT's slot, which need not hold the address")

    def _through_stub(self, reference: Reference, value: Value) -> tuple[Value, int | None]:
        stub = self.stub_at(value.number) if value.terms == self.memory.here else None
        if stub is None:
            return value, None
        if not stub.is_understood:
            raise Unreadable("a PLT entry that the audit cannot evaluate")
        if stub.needs_got:
            self._check_got_register_is_set(reference)
        return self.memory.word(stub.slot, reference.is_to_ifunc), value.number

    def _check_got_register_is_set(self, reference: Reference) -> None:
        """On i386, only a call with a PLT relocation must set the GOT register for the PLT."""
        row = reference.type
        if row.operand is Operand.CALL and row.branch_stub is not BranchStub.FIXED_PLT:
            return
        # In position-independent output, a linker has no other kind of PLT entry for a relative
        # site.
        is_distance = row.base is not Base.ZERO and row.operand is not Operand.GOT_SLOT
        what = "a PLT entry that counts on a register which its caller may not set"
        if self.memory.here and (is_distance or reference.is_call):
            raise Unreadable(what)
        raise Broken("plt.call", f"leads to {what}")

    def _is_imported(
        self, reference: Reference, value: Value, what: Unknown = Unknown.IMPORT
    ) -> bool:
        """Whether the value is what the loader finds for the site's own symbol and version."""
        index, target = value.key_of(what), reference.target
        symbol = None if index is None or value.number else self.memory.image.symbols[index]
        if symbol is None or symbol.name != target.name:
            return False
        if symbol.version == target.version:
            return True
        # The version is wrong. The check of `.dynsym` reports that if the name has only one entry,
        # unless another reference asks for that version.
        symbols = self.plan.symbols
        owner = symbols.get(f"{symbol.name}@{symbol.version}") or symbols.get(symbol.name)
        is_anothers = owner and owner.version == symbol.version and target.version
        if is_anothers and target.definition.kind is Kind.SHARED:
            return False
        return len({other.version for other in self.memory.named[target.name]}) == 1

    def _import(self, reference: Reference, reading: Reading) -> Trace:
        value, stub = reading.value, None
        if reference.is_call or self.memory.is_program:
            value, stub = self._through_stub(reference, value)
        if self._is_imported(reference, value):
            return Trace(None, reading, stub)
        if stub is None and value.terms == self.memory.here and reference.is_call:
            self._check_for_unknown_stub(reference, value.number)
        is_bound = stub is None and value.terms in (self.memory.here, self.memory.tls_block.terms)
        is_bound |= value.key_of(Unknown.IFUNC) is not None
        if is_bound and reference.goal and not self.memory.is_program:
            rule, why = "export.preemptible", "does not go through the loader"
        else:
            rule, why = "", "does not lead to its symbol"
        return Trace(None, reading, stub, Broken(rule, why))

    def _check_for_unknown_stub(self, reference: Reference, address: int) -> None:
        """Give up if the target has a slot that no known PLT entry uses: its form may be new."""
        slots = self._slots_by_name.get(reference.target.name, ())
        if slots and self._jump_slots.isdisjoint(slots):
            may_count_from_got = reference.type.base is Base.GOT  # As in a large code model.
            if may_count_from_got or not self.stubs.is_dead_end(address, self.got_register()):
                raise Unreadable("a PLT entry that the audit cannot evaluate")

    @cached_property
    def _jump_slots(self) -> frozenset[int]:
        return self.stubs.slots_in_use(self.got_register())

    @cached_property
    def _slots_by_name(self) -> dict[str, list[int]]:
        slots: dict[str, list[int]] = {}
        for place, kind, index, _ in self.memory.relocations:
            if kind == self.memory.arch.dynamic.jump_slot:
                slots.setdefault(self.memory.image.symbols[index].name, []).append(place)
        return slots

    def _claim(self, reference: Reference, reading: Reading, goal: Piece) -> Trace:
        memory, target, value, stub = self.memory, reference.target, reading.value, None
        if reference.is_to_ifunc:
            return self._claim_resolver(reference, reading)
        if reference.is_call and not self._starts_like(goal, reference.distance, value):
            value, stub = self._through_stub(reference, value)
        if value.terms != (memory.tls_block.terms if goal.is_thread_local else memory.here):
            if goal.role is Role.NAME:
                value = self._linker_made(reference, value)
            elif self._is_imported(reference, value) and target.definition.bind == STB.GNU_UNIQUE:
                return Trace(None, reading, stub)
            else:
                return Trace(None, reading, stub, self._wrong_kind(reference, value))
        return Trace(value.number - reference.distance & memory.mask, reading, stub)

    def _may_be_diverted(self, call: Reference) -> bool:
        from linkspec.backends.elf.audit.decode import diversions

        if call.is_to_ifunc:
            return False
        if call.target.name == "__morestack":
            return diversions.split_function(self.plan, call) is not None
        return self.plan.command.may_skip_jumps and diversions.is_to_jump(self.cpu, call)

    def _claim_resolver(self, reference: Reference, reading: Reading) -> Trace:
        value, stub = self._through_stub(reference, reading.value)
        resolver = value.key_of(Unknown.IFUNC)
        if resolver is None or value.number:
            why = "does not lead to what its resolver returns"
            return Trace(None, reading, stub, Broken("relocation.ifunc", why))
        return Trace(resolver - reference.distance & self.memory.mask, reading, stub)

    def _linker_made(self, reference: Reference, value: Value) -> Value:
        """The value of a linker-defined symbol, which a library may export, and which may be zero
        if it bounds an empty table."""
        index = value.key_of(Unknown.IMPORT)
        if index is not None and self._is_imported(reference, value):
            value = self.memory.definition(self.memory.image.symbols[index])
        may_be_zero = value == Value(0) and reference.target.name.endswith(_MAY_BE_ZERO)
        if value.terms != self.memory.here and not may_be_zero:
            raise self._wrong_kind(reference, value)
        return value

    def _wrong_kind(self, reference: Reference, value: Value) -> Broken:
        if self._is_imported(reference, value) and self.memory.is_program:
            return Broken(reference.target.rule, "is imported, though the program defines it")
        if self._is_imported(reference, value):
            is_hidden = reference.target.is_local
            rule = "visibility.hidden-not-exported" if is_hidden else "export.symbolic"
            return Broken(rule, "goes through the loader, which may choose another module's")
        if value.terms == FIXED and not reference.type.operand.is_thread_local:
            return Broken("relocation.moves-with-base", "does not move with the load base")
        return Broken("", "does not lead to its symbol")

    def _constant(self, reference: Reference, reading: Reading, wanted: int) -> Trace:
        value, row, stub = reading.value, reference.type, None
        if row.states:
            kind = reference.target.definition.type
            wanted = row.states.symbol(wanted, kind, reference.relocation.addend)
            if row.ahead and kind != STT.FUNC:  # Linkers differ on the Thumb bit of a plain number.
                wanted = self.memory.plain(wanted) | value.number & 1
        wanted &= self.memory.mask  # An expression is worked out in 64 bits, even for ELF32.
        if reference.is_call and value != Value(wanted):
            value, stub = self._through_stub(reference, value)
        if value == Value(wanted):
            return Trace(None, reading, stub)
        if value.number == wanted:
            raise Broken("relocation.absolute-stays", "moves with the load base")
        if reading.slot is None and has_same_low_bits(reference, reading, value.number - wanted):
            is_plain = row.base is Base.ZERO and not row.immediate and not value.terms
            whole = signed(wanted + reference.relocation.addend, 8 * self.memory.word_size)
            if is_plain and row.fits(whole):
                return Trace(None, reading)  # A narrow field may be read as signed or not.
            raise Broken("relocation.overflow", "holds only the low bits of its value")
        raise Broken("", "does not hold its value")

    def _is_unrelocated(self, reference: Reference) -> bool:
        """Whether the site still has the bytes of its input. It then leads to no GOT entry."""
        if not (self._fields and reference.piece.section):
            return False
        step = self._fields.step(reference)
        return self._fields.new_code(step) == step.old

    def _undefined(self, reference: Reference, reading: Reading) -> Trace:
        target, row = reference.target, reference.type
        if not (target.weak_reference or self.plan.command.may_be_zero(target.name)):
            raise Unreadable("the target is undefined")
        if row.operand.is_thread_local:  # There is no such variable, so no value is wrong.
            return Trace() if self._is_unrelocated(reference) else Trace(None, reading)
        value, stub = reading.value, None
        if reference.is_call and target.name not in self.memory.named:
            if reference.window and reference.window.if_undefined:
                self._check_weak_branch(reference, reading)
            return Trace()  # The symbol is always zero, so on other CPUs the call is never made.
        if reference.is_call:
            value, stub = self._through_stub(reference, value)
        is_left_to_loader = self._is_imported(reference, value) and target.visibility == STV.DEFAULT
        must_be_zero = target.weak_reference and self.plan.command.dynamic_undefined_weak is False
        if is_left_to_loader and must_be_zero:
            why = "is left to the loader, despite -z nodynamic-undefined-weak"
            return Trace(None, reading, stub, Broken("resolution.weak-undefined-is-zero", why))
        if stub is not None and value == Value(0) and target.name in self._looked_up:
            why = "goes through a slot that stays zero, though the loader may find the name"
            return Trace(None, reading, stub, Broken("plt.call", why))
        if value == Value(0) or is_left_to_loader:
            return Trace(None, reading, stub)
        is_narrow = row.base is Base.ZERO and not row.immediate and reading.slot is None
        if is_narrow and not value.terms and has_same_low_bits(reference, reading, value.number):
            return self._constant(reference, reading, 0)
        if reference.is_call and stub is None and reading.slot is None:
            if target.name in self._looked_up and not self._is_null_call(reference, value):
                raise Unreadable(
                    "a call with no PLT entry to a weak symbol that the loader may find"
                )
            # The symbol is zero for this site too, so it is never called.
            return Trace(None, reading)
        if target.name in _SOMETIMES_MADE:
            raise Unreadable("an undefined weak symbol that some linkers define themselves")
        is_distance = any(site.type.base is not Base.ZERO for site in reading.steps or (reference,))
        is_free = self.memory.here or self.cpu.weak_distance_is_free
        if is_distance and row.operand is Operand.SYMBOL and is_free:
            if self.cpu.weak_distance_is_free and self._leads_to_itself(reference, reading):
                return Trace(None, reading)
            raise Unreadable(
                "a relative reference to an undefined weak symbol, which cannot be zero"
            )
        trouble = Broken("resolution.weak-undefined-is-zero", "is not zero")
        return Trace(None, reading, stub, trouble)

    def _check_weak_branch(self, reference: Reference, reading: Reading) -> None:
        """Arm's ABIs let a program call an undefined weak function, so the target matters."""
        # The next instruction may itself be a jump, and so have been taken for a thunk.
        first = reading.thunks[0] if reading.thunks else reading.value.number
        if not self._is_null_call(reference, Value(self.memory.plain(first))):
            last, _ = self._through_stub(reference, reading.value)
            if last.terms - self.memory.here or self.memory.plain(last.number):
                raise Unreadable(STRAY_WEAK_CALL)

    def _leads_to_itself(self, reference: Reference, reading: Reading) -> bool:
        """Whether the site refers to its own address, or to its own page if it is page-relative."""
        head, fields = (*reading.steps, reference)[0], self._fields
        if fields is None or fields.piece is not head.piece:
            return False
        origin = head.type.origin(fields.address + fields.at(head.offset), 0)
        return reading.value == Value(origin, self.memory.here)

    @cached_property
    def _looked_up(self) -> set[str]:
        """The symbols that dynamic relocations name, which may therefore be defined at run time."""
        symbols, indices = self.memory.image.symbols, self.memory.relocation_table["symbol"]
        return {symbols[index].name for index in set(indices.tolist()) if index}

    def _is_null_call(self, reference: Reference, value: Value) -> bool:
        """Whether a call leads to zero, to itself or to the next instruction."""
        fields = self._fields
        if not value.number or fields is None:
            return True
        return 0 <= value.number - fields.address - fields.at(reference.offset) <= _LONGEST_CALL
