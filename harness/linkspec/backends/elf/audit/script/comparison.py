"""Evaluates a script step by step, and compares each step with the linker's output.

The model's `Sketch` gives the range of addresses at which each thing may lie. The address found in
the output narrows the range for whatever comes next. After a mismatch, evaluation continues from
the address that the output has, so that one fault gives only one finding.
"""

from functools import cached_property
from itertools import accumulate, pairwise

from linkmodel.formats.elf.abi import SFRAME, SHF, SHT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import WORD, align_up
from linkmodel.formats.script.syntax import Assignment, Data, InputRule, Insertion, OutputRule
from linkmodel.link.script.layout_provider import Extent, Room, Shape, room_of
from linkmodel.link.script.matching import name_of
from linkmodel.link.script.ranges import (
    ANY,
    LARGEST,
    Number,
    admits,
    any_of,
    apply,
    between,
    high,
    low,
    spelled,
    widened,
)
from linkmodel.link.script.sketch import Sketch, is_rewritten, most_room
from linkmodel.link.script_plan import Member
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.script.observed import GuidedImage, Observed, ObservedImage
from linkspec.backends.elf.audit.tally import Fault
from linkspec.results import AddressKind, Bounds

NO_FILL = b"\0"
_KINDS = SHF.ALLOC | SHF.WRITE | SHF.EXECINSTR | SHF.TLS
_TABLES = (SHT.SYMTAB, SHT.STRTAB)
_WIDEST_SEARCH = 1 << 16
_LONGEST_QUOTE = _MOST_UNLOADED = 16


class Comparison(Sketch):
    """The layout provider that `walk` calls for each statement. See `LayoutProvider`."""

    table_room = LARGEST

    def __init__(self, observed: Observed) -> None:
        super().__init__(observed.plan)
        self.observed = observed
        self._mask = (1 << 8 * observed.plan.arch.word_size) - 1
        self.begin()

    def begin(self) -> None:
        self.faults: dict[Fault, None] = {}
        self.inexact: list[str] = []
        """Describes each value that could be checked only against a range."""
        self.unseen: list[str] = []
        """The data statements that could not be compared."""
        self.compared: list[tuple[int, int]] = []
        """The file offset and the size of each data statement and fill that was compared."""
        self.fills: dict[OutputRule, set[bytes]] = {}
        """The patterns that each section's gaps may hold."""
        self._start: Number = 0

    # Output sections

    @cached_property
    def _orphans(self) -> list[Section]:
        """The output sections that the linker placed by itself, including those of `INSERT`."""
        outputs = (each for each in self.script.source.statements if isinstance(each, OutputRule))
        described = set(map(self.observed.header, outputs))
        return [header for header in self.observed.sections if header not in described]

    @cached_property
    def _is_counter_lost(self) -> bool:
        """Whether something that is not evaluated here may move the location counter anywhere."""
        starts = dict(self.plan.command.section_starts)
        inserted = (
            s
            for i in self.script.source.statements
            if isinstance(i, Insertion)
            for s in i.statements
        )
        has_moves = any(not isinstance(s, OutputRule) or s.address is not None for s in inserted)
        return has_moves or any(orphan.name in starts for orphan in self._orphans)

    def after_orphans(self, dot: Number, is_load_address: bool = False) -> Number:
        observed, end, has_any = self.observed, high(dot), False
        if self._is_counter_lost:
            return ANY
        if not observed.has_headers:
            return super().after_orphans(dot)
        spans = [(orphan.address, orphan) for orphan in self._orphans if orphan.is_loaded]
        if is_load_address and isinstance(observed, ObservedImage):
            spans = [(observed.load_address_of(orphan) or end, orphan) for _, orphan in spans]
        for start, orphan in sorted(spans, key=lambda span: span[0]):
            is_next = (
                low(dot) <= start <= align_up(end, orphan.align) + orphan.align * is_load_address
            )
            if is_next or start == align_up(end, self.plan.arch.page_size):
                end, has_any = max(end, start + self._room_of_orphan(orphan)), True
        if not is_load_address and (moved := self._after_unloaded_orphans(end)):
            message = f"a section that is not loaded has moved the location counter from {end:#x}"
            fault = Fault("script.address", "script", message)
            self.faults[fault.exempt("unloaded-orphan-moves-counter")] = None
            end, has_any = moved, True
        return between(low(dot), end) if has_any else dot

    def _room_of_orphan(self, orphan: Section) -> int:
        """GNU ld merges the SFrame tables after the layout, which leaves a gap behind them."""
        if orphan.name != SFRAME:
            return orphan.size
        inputs = (section for section in self.plan.inputs.all_sections if section.name == SFRAME)
        return orphan.size + sum(section.size for section in inputs)

    def _after_unloaded_orphans(self, dot: int) -> int | None:
        """Return the location counter after the unloaded orphans, if the next section lies as
        though they had advanced it. Otherwise return None."""
        loaded = [header for header in self.observed.sections if header.is_loaded]
        unloaded = [o for o in self._orphans if not (o.is_loaded or o.type in _TABLES)]

        def is_start(at: int) -> bool:
            return any(header.address == align_up(at, header.align) for header in loaded)

        if is_start(dot):
            return None
        for first in range(min(len(unloaded), _MOST_UNLOADED)):
            ends = accumulate(
                unloaded[first:], lambda at, o: align_up(at, o.align) + o.size, initial=dot
            )
            if moved := next(filter(is_start, ends), None):
                return moved
        return None

    def orphan(self, name: str) -> Extent | None:
        headers = self.observed.named[name]
        if len(headers) != 1 or headers[0].is_compressed:
            return None
        return Extent(headers[0].address, any_of(0, headers[0].size), ANY, ANY)

    def shape(self, output: OutputRule) -> Shape:
        shape, header = super().shape(output), self.observed.header(output)
        if header is None:
            is_gone = self.observed.has_headers and not self.observed.named[output.name]
            return shape._replace(room=Room.NONE) if is_gone and not shape.least_size else shape
        align, flags = shape.align, shape.flags
        if output.address is None and (not isinstance(align, int) or self.observed.may_have_thunks):
            # The section may also hold the linker's own data, so its header's alignment is used. A
            # TLS section may be aligned more strictly than its header says.
            align = any_of(header.align, self.tls_align if flags & SHF.TLS else header.align)
            align = apply("MAX", align, low(shape.align))
        if not any(isinstance(m, Section) and m.is_loaded for m in self.script.members(output)):
            flags = header.flags & _KINDS
        room = room_of([(header.type, header.flags)] if header.size else [])
        return Shape(align, room if header.size else shape.room, flags, 0)

    def region(self, output: OutputRule, regions: dict[str, tuple[Number, Number]]) -> str:
        header = self.observed.header(output)
        for name, (origin, length) in regions.items():
            if header and low(origin) <= header.address <= high(origin) + high(length):
                return name
        return next(iter(regions))

    def start(self, output: OutputRule, implied: Number) -> Number:
        observed, where, self._output = self.observed, output.where, output
        header, members = observed.header(output), self.script.members(output)
        is_solid = any(m.size and self.is_sure(m) and _is_loaded(m) for m in members)
        if is_solid and observed.has_headers and not observed.named[output.name]:
            self._fault("script.placement", where, f"there is no section {output.name}")
        rule = "script.memory" if output.region and output.address is None else "script.address"
        found = observed.start(header) if header else None
        if header and not (header.size or header.is_loaded):
            found = None
        self._start = self._gap_start = self._compare(
            rule, where, f"the start of {output.name}", found, implied, ("start", output.name)
        )
        return self._start

    def end(self, output: OutputRule, implied: Number, fill: bytes | None) -> Number:
        header, implied = self.observed.header(output), super().end(output, implied, fill)
        if header is None or header.is_compressed:
            return implied
        found = apply("+", self._start, header.size)
        is_copied = header.is_loaded or output.kind == "unallocated"
        if not (is_copied and isinstance(found, int)):  # A linker may rewrite debug data at will.
            return found
        if self._may_hold_thunks(self.script.members(output)):
            implied = widened(implied, LARGEST)
        what, rule = f"the end of {output.name}", "script.location-counter"
        return self._compare(rule, output.where, what, found, implied, ("end", output.name))

    def load_address(self, output: OutputRule, implied: Number) -> Number:
        found = self.observed.load_address(output, low(self._start))
        if not isinstance(self._start, int) or not self._leads_segment(output):
            return implied
        what, rule = f"the load address of {output.name}", "script.load-address"
        return self._compare(
            rule, output.where, what, found, implied, ("load address", output.name)
        )

    def _leads_segment(self, output: OutputRule) -> bool:
        """Whether the section's load address counts. Under `PHDRS` a segment has one load address,
        and only its first section can set that."""
        script = self.script
        if not script.source.segments:
            return True
        names = set(script.segments.get(output, ())) - {"NONE"}
        if not names or any(
            s.load_address is not None for s in script.source.segments if s.name in names
        ):
            return False
        sharers = (each for each, own in script.segments.items() if names.intersection(own))
        filled = (
            each for each in sharers if (header := self.observed.header(each)) and header.size
        )
        return next(filled, None) is output

    # Input sections

    def lay(self, rule: InputRule, dot: Number, fill: bytes | None) -> Number:
        observed, contents = self.observed, self.script.contents[rule]
        members = [m for m in contents.candidates if m in self.script.homes or observed.may_keep(m)]
        if header := observed.header(self._output):
            spills = self.script.spills
            members = [
                m for m in members if m not in spills or observed.holds(header, m) is not False
            ]
        self._note_fill(fill)
        if (span := observed.unwind_index) and self._is_whole_index(contents.members):
            implied = apply("ALIGN", dot, WORD.size)
            self._compare("unwind.index", rule.where, "the unwind index", span.start, implied)
            return span.stop
        loose: list[Member] = []
        if not contents.is_ordered:
            self._suggest_in_order(members, dot)
            places = {m: at for m in members if m.size and (at := observed.place(m)) is not None}
            self._check_order(rule, [(places[m], m) for m in contents.in_order if m in places])
            loose = [member for member in members if member not in places]
            members = sorted(places, key=places.__getitem__)
        spare = sum(map(self._most_room, loose))
        if contents.tables or self._may_hold_thunks(contents.members):
            spare = LARGEST
        end = dot
        for member in members:
            end = self._lay(rule, member, widened(end, spare), fill)
        least = low(self.lay_loose(loose, dot))
        end = widened(end, spare)
        self.addresses |= dict.fromkeys(loose, between(low(dot), high(end)))
        return between(least, high(end)) if low(end) < least <= high(end) else end

    def start_of(self, member: Member, dot: Number) -> Number:
        """A section that has spilled has the `SUBALIGN` of the output section that it is in."""
        align = self.script.spills[member][self._output] if member in self.script.spills else 0
        return apply("ALIGN", dot, align) if align > member.align else super().start_of(member, dot)

    def _is_whole_index(self, members: tuple[Member, ...]) -> bool:
        """Whether these are all the inputs of the unwind index, and all that the output holds."""
        index = self.plan.arch.unwind_index
        parts = {
            m
            for m in self.script.homes
            if isinstance(m, Section) and index and m.type == index.section_type
        }
        return bool(parts) and set(members) == set(self.script.members(self._output)) == parts

    def _suggest_in_order(self, members: list[Member], dot: Number) -> None:
        """Suggest addresses in the model's order, which most linkers use even if they need not."""
        observed = self.observed
        if not isinstance(observed, GuidedImage):
            return
        for member in members:
            if isinstance(start := self.start_of(member, dot), int) and member.size:
                observed.suggest(member, start, is_demanded=False)
            place = observed.place(member) if member.size else None
            size = None if place is None else observed.size(member, place)
            dot = self.lay_member(member, dot) if place is None or size is None else place + size

    def _may_hold_thunks(self, members: tuple[Member, ...] | list[Member]) -> bool:
        """Whether the linker may have put thunks among these inputs."""
        return (
            any(isinstance(m, Section) and m.is_code for m in members)
            and self.observed.may_have_thunks
        )

    def _most_room(self, member: Member) -> int:
        """Return the most room that an input may take.

        The merged entries of a whole output section may all be put in the place of any one
        input."""
        return self._merged_room(self._output) if is_rewritten(member) else self.most_room(member)

    def _merged_room(self, output: OutputRule) -> int:
        if output not in self._merged:
            members = (
                m for rule in output.input_rules for m in self.script.contents[rule].candidates
            )
            self._merged[output] = sum(most_room(m) + m.align for m in members if is_rewritten(m))
        return self._merged[output]

    @cached_property
    def _merged(self) -> dict[OutputRule, int]:
        return {}

    def _lay(self, rule: InputRule, member: Member, dot: Number, fill: bytes | None) -> Number:
        observed, implied = self.observed, self.start_of(member, dot)
        if isinstance(implied, int) and self.is_sure(member):
            observed.suggest(member, implied)
        found = observed.place(member) if member.size else None
        if found is not None and not self.is_sure(member) and not admits(implied, found):
            return dot  # It has been folded into another.
        if found is None and not (
            isinstance(implied, int) and self.is_sure(member) and member.size
        ):
            end = self.lay_member(member, dot)
            return widened(end, self._most_room(member)) if is_rewritten(member) else end
        name = "script.sort" if any(p.sorts for p in rule.patterns) else "script.placement"
        label = _label(member)
        start = low(self._compare(name, rule.where, label, found, implied, ("input", label)))
        size = observed.size(member, start)
        if size is None and found is None:
            self._fault(name, rule.where, f"{label} is not at {start:#x}")
        elif start == implied:
            self.pad(dot, start, fill)
        self.addresses[member] = start
        self._gap_start = apply("+", start, between(0, member.size) if size is None else size)
        return self._gap_start

    def _check_order(self, rule: InputRule, placed: list[tuple[int, Member]]) -> None:
        name = "script.sort" if any(p.sorts for p in rule.patterns) else "script.placement"
        for (before, first), (after, second) in pairwise(placed):
            if after < before:
                message = f"{_label(second)} is at {after:#x}, before {_label(first)}"
                self._fault(name, rule.where, message)

    def address_of(self, target: ResolvedSymbol) -> Number:
        found = self.observed.address_of(target)
        return super().address_of(target) if found is None else found

    # Statements

    def pad(self, start: Number, end: Number, fill: bytes | None) -> None:
        """Check that a gap holds the fill pattern.

        Some linkers restart the pattern in each gap, and others only after an input section."""
        self._note_fill(fill)
        if not (fill and isinstance(start, int) and isinstance(end, int) and start < end):
            return
        read = self.observed.read(self._output, start, end - start)
        if read is None or read[1] < 0:  # A section of zeros has no bytes to fill.
            return
        (stored, offset), since = read, self._gap_start
        phases = {0, (start - since) % len(fill)} if isinstance(since, int) else range(len(fill))
        repeated = fill * (len(stored) // len(fill) + 2)
        self.compared.append((offset, len(stored)))
        if not any(repeated.startswith(stored, phase) for phase in phases):
            holds = f"holds {stored[:_LONGEST_QUOTE].hex()}, not the fill {fill.hex()}"
            self._fault("script.fill", self._output.where, f"the gap at {start:#x} {holds}")

    def _note_fill(self, fill: bytes | None) -> None:
        self.fills.setdefault(self._output, set()).add(fill or NO_FILL)

    def store(self, data: Data, address: Number, value: Number) -> Number:
        """Check a data statement. If its address is only known as a range, search for its bytes."""
        output, modulus = self._output, 256**data.size
        if output.kind == "noload" or output.type == SHT.NOBITS:
            return address
        wanted = apply("&", value, modulus - 1) if high(value) >= modulus else value
        first, span = low(address), min(high(address) - low(address), _WIDEST_SEARCH)
        stored, offset = self.observed.read(output, first, span + data.size) or (b"", 0)
        held = {
            first + at: int.from_bytes(stored[at : at + data.size], "little")
            for at in range(len(stored) - data.size + 1)
            if admits(address, first + at)
        }
        found = [at for at in held if admits(wanted, held[at])]
        is_searched = self.observed.has_headers and len(stored) < _WIDEST_SEARCH
        has_namesakes = not stored and len(self.observed.named[output.name]) > 1
        if has_namesakes or (span and not (is_searched and isinstance(wanted, int))):
            self.unseen.append(data.where)
            return address
        if not found:
            holds = f"{held[first]:#x}" if first in held else "nothing"
            message = f"{spelled(address)} holds {holds}, not {spelled(wanted)}"
            self._fault("script.data", data.where, message)
            return address
        self.compared += ((offset + at - first, data.size) for at in found)
        if not isinstance(wanted, int):
            self.inexact.append(f"the data of {data.where}")
        return any_of(*found)

    def symbol(self, assignment: Assignment, implied: Number) -> Number:
        name, target = assignment.name, self.plan.symbols[assignment.name]
        if (
            self.script.symbols.final[name] is not assignment
            or target.definition.kind is not Kind.LINKER
        ):
            return implied  # A constant, or another symbol's place, is checked as any symbol is.
        value = implied
        if not isinstance(implied, int):
            self.inexact.append(f"the value of {name}")
        for source, found in self.observed.values(assignment).items():
            what, where = f"{name}, {source},", assignment.where
            seen = self._compare(target.rule, where, what, found, value, ("symbol", name))
            value = value if isinstance(value, int) else seen
        return value

    def _compare(
        self,
        rule: str,
        where: str,
        what: str,
        found: int | None,
        implied: Number,
        subject: tuple[AddressKind, str] | None = None,
    ) -> Number:
        """Report a value that is outside the implied range, and return the value to continue
        with."""
        if found is None or (isinstance(implied, int) and implied & self._mask == found):
            return implied
        if admits(implied, negative := found + LARGEST - self._mask) and not admits(implied, found):
            return negative
        if not admits(implied, found):
            message = f"{what} is at {found:#x}, and should be at {spelled(implied)}"
            bounds = subject and Bounds(*subject, low(implied), high(implied))
            self._fault(rule, where, message, bounds)
        return found

    def _fault(self, rule: str, where: str, message: str, bounds: Bounds | None = None) -> None:
        self.faults[Fault(rule, "script", f"{where}: {message}", bounds=bounds)] = None


def _label(member: Member) -> str:
    return f"{member.file}:{name_of(member)}"


def _is_loaded(member: Member) -> bool:
    return not isinstance(member, Section) or member.is_loaded
