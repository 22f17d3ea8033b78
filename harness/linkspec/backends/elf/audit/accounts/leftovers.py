"""Explains the runs of bytes that no check has accounted for.

No relocation or table leads to such a run, so nothing should execute or read it. Even so, it counts
as free only if all of it is something that linkers are known to leave behind, such as an unused PLT
entry. Any other run stays unchecked, because the audit may have missed a reference to it.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from itertools import filterfalse, product

from linkmodel.arch.immediate import signed
from linkmodel.arch.operations import Here, Instruction, Jump, Literal, Load, Set, Stop
from linkmodel.formats.elf.abi import PF
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import WORD, Segment, align_up
from linkmodel.formats.elf.tables import Flags, Numbers
from linkmodel.link.columns import numbers
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.accounts.relocation_tables import Spare
from linkspec.backends.elf.audit.accounts.routes import Routes
from linkspec.backends.elf.audit.accounts.unused_inputs import (
    UnusedEntries,
    UnusedSections,
    unused_cie_end,
)
from linkspec.backends.elf.audit.inputs.pieces import Role
from linkspec.backends.elf.audit.ownership import Freedom, free, unchecked
from linkspec.results import UNCHECKED_RELOCATION, Owned

_ZEROS = re.compile(rb"\0*")
_LONGEST_STUB = 10
_ORDINARY = re.compile(r"\.(?:text|s?rodata|s?data)(?:\..*)?")
_NEVER_FALL_THROUGH = ("ret", "ud2", "hlt")
_NEED_ALL_SITES = (Freedom.UNUSED_CODE, Freedom.UNUSED_SLOT, Freedom.SPARE_RELOCATION)

Recogniser = Callable[[int, int, int], int | None]
"""Recognises one kind of leftover item. Its arguments are the end of the previous item, the first
byte after that which is not padding, and the end of the run. It returns the end of the item that
contains that byte, or None if there is no item of its kind."""


class Leftovers:
    def __init__(self, routes: Routes, spare: dict[int, Spare]) -> None:
        self.routes, self.spare = routes, spare
        self.solver, self.memory, self.cpu = routes.solver, routes.memory, routes.memory.cpu
        self._fill = re.compile(b"(?:%s|\0+)*" % self.cpu.fill)
        self._entries = UnusedEntries(routes.recovery)
        self._sections = UnusedSections(routes.recovery)
        self._unowned: tuple[list[int], list[int]] = [], []

    def explain(self, starts: Numbers, ends: Numbers, is_zeros: Flags) -> Iterator[Owned]:
        """Classify runs that are given by their file offsets. No run crosses a segment's end."""
        data, is_fill = self.memory.data, cache(self._is_fill)
        if self.spare:
            self._unowned = starts.tolist(), ends.tolist()
        found: defaultdict[Freedom, list[int]] = defaultdict(list)
        loads = sorted(self.memory.image.loads, key=lambda load: load.offset)
        load, after = None, 0
        for start, end in zip(starts[~is_zeros].tolist(), ends[~is_zeros].tolist(), strict=True):
            if start >= after:
                load = next((s for s in loads if 0 <= start - s.offset < s.filesz), None)
                after = load.offset + load.filesz if load else 0
                may_be_fill = load is None or bool(load.flags & PF.X)
            if may_be_fill and is_fill(data[start:end], load is not None):
                found[Freedom.CODE_FILL].append(start)
            elif load and (freedom := self._freedom(load, start, end)):
                found[freedom].append(start)
            elif load and self._is_unfollowed_records(data[start:end]):
                yield unchecked(UNCHECKED_RELOCATION, start, end - start, in_file=True)
        for freedom, offsets in found.items():
            runs = numbers(offsets)
            sizes = ends[starts.searchsorted(runs)] - runs
            if freedom in _NEED_ALL_SITES and not self.routes.is_complete:
                yield unchecked(UNCHECKED_RELOCATION, runs, sizes, in_file=True)
            else:
                yield free(freedom, runs, sizes, in_file=True)

    def _is_fill(self, run: bytes, is_loaded: bool) -> bool:
        """Whether the run is only no-ops and traps. gold starts a long fill with a jump over it."""
        if self._is_fill_from(run, 0):
            return True
        first = self.cpu.decode(run[: self.cpu.longest]) if is_loaded else None
        if first is None or first.operations != (Jump(Here(len(run))),):
            return False
        return self._is_fill_from(run, first.size)

    def _is_fill_from(self, run: bytes, start: int) -> bool:
        match = self._fill.match(run, start)  # A full match that fails would backtrack for long.
        return match is not None and match.end() == len(run)

    def _is_unfollowed_records(self, run: bytes) -> bool:
        """Whether the run could be the unwind records whose pointers the audit could not follow."""
        at = len(run) - len(run.lstrip(b"\0"))
        for _ in range(self._unfollowed_records):
            at += WORD.size + int.from_bytes(run[at : at + WORD.size], "little")
            if at <= len(run) and not any(run[at:]):
                return True
        return False

    @cached_property
    def _unfollowed_records(self) -> int:
        recovery = self.routes.recovery
        unfollowed = filterfalse(recovery.frames.is_readable, recovery.inventory.unwindings)
        return len({record for unwinding in unfollowed for record in unwinding})

    def _freedom(self, load: Segment, offset: int, stop: int) -> Freedom | None:
        """Return the reason that the run at these file offsets is free, or None if there is
        none."""
        start, end = (edge - load.offset + load.vaddr for edge in (offset, stop))
        if self.memory.load_at(start) != load:
            return None
        recognisers: dict[Freedom, Recogniser] = {Freedom.SPARE_RELOCATION: self._spare_relocation}
        if load.flags & PF.W:
            recognisers[Freedom.UNUSED_SLOT] = self._unused_slot
        if load.flags & PF.X:
            recognisers[Freedom.UNUSED_CODE] = self._unused_code
        recognisers[Freedom.UNUSED_ENTRY] = self._entries.read
        freedom = self._read_run(load, start, end, recognisers)
        if freedom is None or (freedom is Freedom.UNUSED_CODE and self._is_run_into(start)):
            recognisers = {Freedom.UNUSED_SECTION: self._sections.read, **recognisers}
            recognisers[Freedom.UNUSED_UNWIND_RECORD] = partial(
                unused_cie_end, self.routes.recovery
            )
            freedom = self._read_run(load, start, end, recognisers)
        if freedom is Freedom.UNUSED_CODE and self._is_run_into(start):
            return None
        if freedom is None and self._is_alignment_gap(start, end):
            return Freedom.ALIGNMENT_GAP
        return freedom

    def _read_run(
        self, load: Segment, start: int, end: int, recognisers: dict[Freedom, Recogniser]
    ) -> Freedom | None:
        """If the run consists of recognised items and padding, return the kind of its first
        item."""
        paddings, first = (self._fill, _ZEROS) if load.flags & PF.X else (_ZEROS,), None
        data, shift = self.memory.data, load.offset - load.vaddr
        while start < end:
            # Data in a segment of code may start like a no-op, so both ways are tried.
            skipped = (padding.match(data, start + shift, end + shift) for padding in paddings)
            firsts = dict.fromkeys(match.end() - shift for match in skipped if match)
            if end in firsts:
                break
            for byte, (freedom, read) in product(firsts, recognisers.items()):
                if (after := read(start, byte, end)) is not None and after > byte:
                    first, start = first or freedom, after
                    break
            else:
                return None
        return first

    def _spare_relocation(self, start: int, byte: int, end: int) -> int | None:
        if not self.spare:
            return None
        size = self.memory.image.relocation_format.record.size
        for address in range(byte, max(start - 1, byte - size), -1):
            spare = self.spare.get(address)
            if spare and all(self._is_unused(*target) for target in spare.targets):
                return address + spare.size
        return None

    def _is_unused(self, start: int, end: int) -> bool:
        """Whether these addresses are mapped, and hold nothing that a check has accounted for."""
        load = self.memory.load_at(start)
        if load is None or end > load.end or self.solver.occupancy.within(start, end - start):
            return False
        if start - load.vaddr >= load.filesz:
            return True
        starts, ends = self._unowned
        offset = start - load.vaddr + load.offset
        run = bisect_right(starts, offset) - 1
        return run >= 0 and offset + end - start <= ends[run]

    def _unused_slot(self, start: int, byte: int, end: int) -> int | None:
        """Recognise a word that a GOT could hold: an address, a TLS offset or a module number."""
        memory, size = self.memory, self.memory.word_size
        slot = byte - byte % size
        value = memory.number(slot) if start <= slot <= end - size else None
        if value is None:
            return None
        tls, layout = memory.tls, memory.arch.tls
        reach = tls.memsz + tls.align + layout.gap + layout.dtp_bias if tls else 1
        is_address = any(load.vaddr <= value <= load.end for load in memory.image.loads)
        is_small = abs(signed(value, 8 * size)) <= reach
        is_slot = is_address or is_small or slot in self._patched or value in self._constants
        return slot + size if is_slot else None

    @cached_property
    def _patched(self) -> set[int]:
        targets = (target for spare in self.spare.values() for target in spare.targets)
        return {word for start, end in targets for word in range(start, end, self.memory.word_size)}

    @cached_property
    def _constants(self) -> set[int]:
        definitions = (target.definition for target in self.solver.plan.symbols.values())
        return {each.value & self.memory.mask for each in definitions if each.kind is Kind.ABSOLUTE}

    def _unused_code(self, start: int, byte: int, end: int) -> int | None:
        """Recognise a PLT entry or a thunk. On Arm it may be either Arm or Thumb code."""
        after = self._stub_end(byte - byte % self.cpu.code_align, end)
        return after or (self._stub_end(byte | 1, end) if self.memory.arch.state_bit else None)

    def _stub_end(self, start: int, end: int) -> int | None:
        """Return the end of a stub: a few instructions of the kinds that stubs use, up to a jump.

        A veneer for an erratum may start with any instruction, and a thunk may be followed by a
        literal word that holds its destination."""
        cpu, address, literals = self.cpu, self.memory.plain(start), set()
        state = start - address
        for count in range(_LONGEST_STUB):
            instruction = self.memory.instruction(address + state)
            if instruction is None or address + instruction.size > end:
                return None
            if instruction.is_unknown and not (count == 0 and cpu.moves_any_instruction):
                return None
            if self.memory.has_retpolines:
                from linkspec.backends.elf.audit.decode.retpoline import retpoline_at

                if retpoline_at(self.memory, address):
                    return address + instruction.size
            for operation in instruction.operations or ():
                match operation:
                    case Set(value=Load(Here() as here) | Literal(here)) | Jump(Literal(here)):
                        literals.add((address & -here.align) + here.distance)
            match instruction.operations:
                case [Stop()]:
                    return None
                case [*_, Jump(target, link)] if target != Here(instruction.size) or link is None:
                    if link not in (None, *cpu.linkage.scratch):
                        return None
                    address += instruction.size
                    word = self.memory.word_size
                    literal = address if address in literals else align_up(address, word)
                    return literal + word if literal in literals else address
            address += instruction.size
        return None

    def _is_alignment_gap(self, start: int, end: int) -> bool:
        """Whether the run only aligns an ordinary section that follows another, and no code falls
        through into it."""
        solver = self.solver
        neighbours = [solver.occupancy.within(address, 1) for address in (start - 1, end)]
        if solver.plan.script.lays_out or not all(neighbours):
            return False
        for piece in (piece for pieces in neighbours for piece in pieces):
            is_ordinary = piece.section and _ORDINARY.fullmatch(piece.section.name)
            if not (is_ordinary and piece.role is Role.SECTION and solver.is_certain(piece)):
                return False
        (before, *_), (after, *_) = neighbours
        assert before.section
        is_run_into = before.section.is_code and self._may_fall_through(before.section)
        return end - start < after.align and not is_run_into

    def _may_fall_through(self, section: Section) -> bool:
        last = next(self._backwards(section), None)
        match last and last.operations:
            case [Jump(link=None)]:
                return False
        return last is None or last.name not in _NEVER_FALL_THROUGH

    def _is_run_into(self, address: int) -> bool:
        """Whether the input code before this address certainly falls through to it, because it does
        not end in a branch, a call or a trap.

        The ends of `.init`, of `.fini` and of the last input code do not count, because no linker
        puts anything in particular after them."""
        _, starts, ends = self.routes.recovery.certain_sections
        starts = starts[starts != ends]
        load = self.memory.load_at(address)
        if load and not ((address <= starts) & (starts < load.end)).any():
            return False
        last_parts = {piece for run in self.routes.recovery.runs for piece in run.pieces[-1:]}
        for piece in set(self.solver.occupancy.within(address - 1, 1)) - last_parts:
            if piece.role is Role.SECTION and piece.section and piece.section.is_code:
                instructions = self._backwards(piece.section)
                last = next((each for each in instructions if each.operations != ()), None)
                if last and not any(isinstance(o, Jump | Stop) for o in last.operations or ()):
                    return True
        return False

    def _backwards(self, section: Section) -> Iterator[Instruction]:
        """Yield a section's instructions in reverse order, as far as they can be decoded."""
        spans, end = [], 0
        while end < section.size:
            start, end = self.cpu.instruction_span(section, 0, end)
            if end <= start:
                return
            spans.append((start, end))
        for start, end in reversed(spans):
            if (instruction := self.cpu.decode(section.data[start:end])) is None:
                return
            yield instruction
