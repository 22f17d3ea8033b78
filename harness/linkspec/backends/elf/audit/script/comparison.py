"""Walks a script over another linker's output, and compares at each step.

After a difference the walk goes on from what the output has, so one fault gives one finding. Where
the script leaves a choice to the linker, only the order is checked.
"""

from collections.abc import Iterable

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import DOT, Assignment, Data, InputRule, OutputRule
from linkmodel.link.script.evaluate import Number, apply
from linkmodel.link.script.layout_provider import LayoutProvider, Room, room_of
from linkmodel.link.script.matching import is_flexible
from linkmodel.link.script.precheck import unplaced_room
from linkmodel.link.script.walk import full_room
from linkmodel.link.script_plan import Member
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.script.observed import ObservedLayout
from linkspec.backends.elf.audit.tally import Fault


class Comparison(LayoutProvider):
    def __init__(self, observed: ObservedLayout) -> None:
        self.observed, self.script, self.solver = observed, observed.plan.script, observed.solver
        self.faults: dict[Fault, None] = {}
        self.is_checked: dict[str, bool] = {}
        self.compared: list[tuple[int, int]] = []
        """The address and the size of each piece of data that the script puts in the output."""
        self._may_have_orphans = unplaced_room(observed.plan) > 0
        self._output: OutputRule | None = None
        self._start: Number = None
        self._floor = 0
        """Whatever comes next lies here or later."""

    def after_orphans(self, dot: Number) -> Number:
        observed, self._floor = self.observed, dot or 0
        if dot is None or not observed.has_headers:
            return None if self._may_have_orphans else dot
        if observed.has_orphan_at(dot):
            return None
        if observed.has_unloaded_orphan_at(dot):
            message = f"a section that is not loaded has moved the location counter from {dot:#x}"
            fault = Fault("script.address", "script", message)
            self.faults[fault.exempt("unloaded-orphan-moves-counter")] = None
            return None
        return dot

    def start(self, output: OutputRule, implied: Number) -> Number:
        observed, where = self.observed, output.where
        header = observed.header(output)
        found = header.address if header else None
        members = self.script.members(output)
        if observed.plan.command.gc_sections:  # A COMMON variable may have been collected.
            members = [member for member in members if isinstance(member, Section)]
        is_solid = any(member.size and not is_flexible(member) for member in members)
        if is_solid and observed.has_headers and not observed.headers(output):
            self._fault("script.placement", where, f"there is no section {output.name}")
        rule = "script.memory" if output.region and output.address is None else "script.address"
        if output.address is not None:
            self._floor = 0
        if found is not None and isinstance(output.align, int) and found % output.align:
            self._fault(rule, where, f"{output.name} is at {found:#x}, despite its ALIGN")
        what = f"the start of {output.name}"
        self._note(what, found, implied)
        self._output, self._start = output, self._compare(rule, where, what, found, implied)
        self._floor = self._start or 0
        return self._start

    def fill(self, rule: InputRule, dot: Number) -> Number:
        members, is_ordered, is_exact = self.script.contents[rule]
        is_exact = is_exact and not self._may_take_thunks(members)
        name = "script.sort" if any(p.sorts for p in rule.patterns) else "script.placement"
        floor = end = self._floor if dot is None else dot
        for member in members:
            piece = self.observed.piece(member)
            implied = apply("ALIGN", dot, member.align) if is_exact else None
            if not member.size:  # Not every linker aligns what is empty.
                dot = dot if implied == dot else None
            elif piece:
                found = self.observed.place(piece)
                if found is None and implied is not None and not self.solver.fits(piece, implied):
                    self._fault(name, rule.where, f"{piece} is not at {implied:#x}")
                self._floor = end if is_ordered else floor
                found = self._compare(name, rule.where, str(piece), found, implied)
                dot = apply("+", found, self.observed.size(piece, member.size, found))
                end = dot or end if is_ordered else max(end, dot or 0)
        self._floor = end
        return dot if is_exact else None

    def _may_take_thunks(self, members: Iterable[Member]) -> bool:
        has_code = any(isinstance(member, Section) and member.is_code for member in members)
        return has_code and self.observed.may_have_thunks

    def store(self, data: Data, address: Number, value: Number) -> None:
        assert self._output
        what, stored = f"the data of {data.where}", None
        if address is not None and value is not None and not self._output.is_noload:
            stored = self.solver.memory.read(address, data.size)
            # Whether data alone makes a section one that is loaded is left open.
            if stored or self.script.members(self._output):
                wanted = value.to_bytes(8, "little")[: data.size]
                self.compared.append((address, data.size))
                if stored != wanted:
                    holds = f"{address:#x} holds {stored.hex() or 'nothing'}, not {wanted.hex()}"
                    self._fault("script.data", data.where, holds)
        self.is_checked[what] = bool(stored)

    def symbol(self, assignment: Assignment, implied: Number) -> Number:
        name, symbols = assignment.name, self.observed.plan.symbols
        is_final = self.script.symbols.final[name] is assignment
        if not is_final or symbols[name].definition.kind is not Kind.LINKER:
            return implied  # A constant, or another symbol's place, is checked as any symbol is.
        floor, is_dot = self._floor, assignment.value == DOT
        self._floor = floor if is_dot else 0
        value, was_known = implied, implied is not None
        for source, found in self.observed.values(name).items():
            what = f"{name}, {source},"
            self._compare(symbols[name].rule, assignment.where, what, found, value)
            value = found if value is None else value
        self.is_checked[f"the value of {name}"] = was_known
        self._floor = value if is_dot and value is not None else floor
        return value

    def end(self, output: OutputRule, implied: Number) -> Number:
        header = self.observed.header(output)
        found = header.address + header.size if header else None
        if output in self.script.open_ended:
            self._floor, implied = implied or self._floor, None
        what = f"the end of {output.name}"
        return self._compare("script.location-counter", output.where, what, found, implied)

    def load_address(self, output: OutputRule, implied: Number) -> Number:
        is_stated = output.load_address is not None or output.load_region
        is_in_file = full_room(output, self.room(output)) is Room.IN_FILE
        if not (is_stated and is_in_file) or self._start is None:
            return implied
        self._floor, found = 0, self.observed.load_address(self._start)
        what = f"the load address of {output.name}"
        self._note(what, found, implied)
        return self._compare("script.load-address", output.where, what, found, implied)

    def alignment(self, output: OutputRule) -> Number:
        members = self.script.members(output)
        align = max((member.align for member in members), default=1)
        is_sure = align == max((member.align for member in members if member.size), default=1)
        if is_sure and self.script.is_exact(output) and not self._may_take_thunks(members):
            return align
        # The linker knows what else it holds. TLS may be aligned beyond what its header says.
        header = self.observed.header(output)
        return header.align if header and not header.flags & SHF.TLS else None

    def room(self, output: OutputRule) -> Room:
        room = room_of(self.script.members(output))
        if room is Room.NONE and not self.script.is_exact(output):
            may_have_more = self.observed.header(output) or not self.observed.has_headers
            return Room.IN_FILE if may_have_more else room
        return room

    def address_of(self, target: ResolvedSymbol) -> Number:
        if target.definition.kind is Kind.ABSOLUTE:
            return target.definition.value
        goal, distance = self.observed.inventory.goal(target)
        is_placed = self.observed.place(goal) is not None
        return self.solver.address(goal, distance) if goal and is_placed else None

    def headers_size(self) -> Number:
        return None  # A linker may leave room for more headers than it writes.

    def choice(self, ours: Number) -> Number:
        return None

    def _note(self, what: str, found: Number, implied: Number) -> None:
        if found is not None or what in self.is_checked:
            self.is_checked[what] = implied is not None

    def _compare(self, rule: str, where: str, what: str, found: Number, implied: Number) -> Number:
        if found is None:
            return implied
        if implied is not None and found != implied:
            self._fault(rule, where, f"{what} is at {found:#x}, and should be at {implied:#x}")
        elif implied is None and found < self._floor:
            why = f"before {self._floor:#x}, where what precedes it ends"
            self._fault(rule, where, f"{what} is at {found:#x}, {why}")
        return found

    def _fault(self, rule: str, where: str, message: str) -> None:
        self.faults[Fault(rule, "script", f"{where}: {message}")] = None
