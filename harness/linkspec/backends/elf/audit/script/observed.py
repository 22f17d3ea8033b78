"""Finds the sections and symbols that a script names in the output.

The addresses of input sections come from the recovered layout. An output section is known only from
its header, and an unused symbol only from `.symtab`. Neither is trusted, so `comparison` checks
each against the inputs around it.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property

from linkmodel.arch.table import BranchStub
from linkmodel.formats.elf.abi import PF, PT, SHT, STB, STT
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.formats.elf.records import Segment
from linkmodel.formats.elf.tables import distinct
from linkmodel.formats.script.syntax import Assignment, Data, OutputRule
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.uses import distinct_uses
from linkmodel.link.script_plan import Member, anchor_of
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.inputs.pieces import Piece
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.layout.solver import TELLING_BYTES
from linkspec.backends.elf.audit.offsets.hosts import Place


class Observed:
    """What the section headers and the symbol table show. Subclasses add the inputs' places."""

    may_have_thunks = False
    unwind_index = range(0)
    """The addresses of the Arm unwind index. The range is empty if they are not known."""

    def __init__(self, plan: Plan, file: ElfFile | None) -> None:
        self.plan, self.file = plan, file
        self.sections = file.sections[1:] if file else ()
        self.has_headers = bool(self.sections)
        self.named: defaultdict[str, list[Section]] = defaultdict(list)
        for header in self.sections:
            self.named[header.name].append(header)
        self._outputs = defaultdict(list)
        for output in plan.script.source.outputs:
            self._outputs[output.name].append(output)
        self.header = cache(self._header_of)

    def place(self, member: Member) -> int | None:
        return None

    def size(self, member: Member, address: int) -> int | None:
        """Return an input's size after relaxation, or None if its bytes are not at this address."""
        return member.size

    def holds(self, header: Section, member: Member) -> bool | None:
        """Whether an output section contains an input. None if the input's place is not known."""
        if (place := self.place(member)) is None:
            return None
        return 0 <= place - header.address <= header.size - (self.size(member, place) or 0)

    def start(self, header: Section) -> int:
        return header.address

    def read(self, output: OutputRule, address: int, size: int) -> tuple[bytes, int] | None:
        """Return the bytes at an address and their file offset, which is negative for NOBITS."""
        header = self.header(output)
        if header is None or header.is_compressed:
            return None
        if header.type == SHT.NOBITS:
            return bytes(min(size, header.size)), -header.size - size
        at = address - self.start(header)
        return header.data[max(at, 0) : max(at + size, 0)], header.offset + at

    def load_address(self, output: OutputRule, start: int) -> int | None:
        return None

    def address_of(self, target: ResolvedSymbol) -> int | None:
        return None

    def suggest(self, member: Member, address: int, is_demanded: bool = True) -> None:
        """Called with an address that the script requires for an input, or makes likely."""

    def _header_of(self, output: OutputRule) -> Section | None:
        """Find the header of an output section, or return None if that is not certain.

        A script may use one name twice, or use the name of a section that the linker makes
        itself."""
        headers, outputs = self.named[output.name], self._outputs[output.name]
        members = [member for member in self.plan.script.members(output) if member.size]
        is_filled = members or any(isinstance(statement, Data) for statement in output.body)
        if not (is_filled or self.plan.script.source.is_complete):
            return None
        if len(headers) == len(outputs) == 1:
            return headers[0]
        for member in members:
            if own := [header for header in headers if self.holds(header, member)]:
                return own[0]
        return headers[outputs.index(output)] if len(headers) == len(outputs) else None

    @cached_property
    def symbols(self) -> dict[str, list[Symbol]]:
        named = defaultdict(list)
        if self.file:
            for symbol in (each for each in self.file.symbols if each.shndx):
                named[symbol.name].append(symbol)
        return named

    @cached_property
    def _local_names(self) -> set[str]:
        return {s.name for file in self.plan.objects for s in file.symbols if s.bind == STB.LOCAL}

    def values(self, assignment: Assignment) -> dict[str, int]:
        """The values of a script's symbol, keyed by where each was seen."""
        symbols = self.symbols.get(assignment.name, ())
        has_namesake = assignment.name in self._local_names
        own = [s for s in symbols if s.type != STT.TLS and (s.bind or not has_namesake)]
        return {"in .symtab": own[0].value} if own else {}

    def may_keep(self, member: Member) -> bool:
        """Whether a section that `--gc-sections` may drop can be in the output."""
        if not (isinstance(member, Section) and self.file and self.file.symbols):
            return True
        names = self._names_in.get(member, ())
        return not names or any(name in self.symbols for name in names)

    @cached_property
    def _names_in(self) -> dict[Section, list[str]]:
        """For each input section, the functions and variables in it that `.symtab` would list."""
        has_locals = self.file and any(s.bind == STB.LOCAL and s.size for s in self.file.symbols)
        names = defaultdict(list)
        for file in self.plan.objects:
            for symbol in file.symbols:
                section = file.section_of(symbol) if symbol.size else None
                is_listed = symbol.bind == STB.GLOBAL and not symbol.visibility
                if section and (is_listed or has_locals) and not symbol.name.startswith(".L"):
                    names[section].append(symbol.name)
        return names


class ObservedObject(Observed):
    """An output of `-r`, in which every section starts at address zero."""

    def __init__(self, plan: Plan, file: ElfFile, places: Mapping[Section, Place]) -> None:
        super().__init__(plan, file)
        self._places = places

    def place(self, member: Member) -> int | None:
        place = self._places.get(member) if isinstance(member, Section) else None
        return place.offset if place and member in self.plan.script.homes else None

    def holds(self, header: Section, member: Member) -> bool | None:
        place = self._places.get(member) if isinstance(member, Section) else None
        return place.section.number == header.number if place else None

    def start(self, header: Section) -> int:
        return 0

    def values(self, assignment: Assignment) -> dict[str, int]:
        """Linkers agree only on `symbol = .` inside an output section, so no other is returned."""
        is_inside = any(assignment in output.body for output in self.plan.script.source.outputs)
        return super().values(assignment) if is_inside and assignment.value == "." else {}


class ObservedImage(Observed):
    """A program or a library."""

    def __init__(self, recovery: Recovery, segments: tuple[Segment, ...]) -> None:
        """`segments` are the file's real ones. Under overlays the solver sees only some of them."""
        super().__init__(recovery.plan, recovery.hints.file)
        self.solver, self.inventory, self.segments = recovery.solver, recovery.inventory, segments

    @cached_property
    def may_have_thunks(self) -> bool:  # type: ignore[override]
        """Whether the linker may have put thunks among the inputs.

        A linker decides that before its layout is final, so it is assumed whenever the code spans
        half of a branch's range."""
        plan, rows = self.plan, self.plan.arch.relocations.values()
        reaches = [1 << row.width - 1 for row in rows if row.branch_stub is BranchStub.THUNK]
        is_fixing = any("-fix-" in word for word in plan.command.layout_options)
        if not reaches or not (is_fixing or _has_branch(plan)):
            return False
        if self._mixes_states:
            return True
        code = (load for load in self.solver.memory.image.loads if load.flags & PF.X)
        places = [edge for load in code for edge in (load.vaddr, load.end)]
        calls = [u for u in distinct_uses(plan).examples if u.row.branch_stub is BranchStub.THUNK]
        called = [use.target.definition for use in calls]
        if plan.arch.state_bit and any(
            use.target.preemptible or (each.type == STT.FUNC and each.value & 1 != use.row.state)
            for use, each in zip(calls, called, strict=True)
        ):
            return True  # A branch to the other instruction set may need one at any distance.
        places += (definition.value for definition in called if definition.kind is Kind.ABSOLUTE)
        is_spread = max(places, default=0) - min(places, default=0) >= min(reaches) // 2
        return is_spread or is_fixing

    @property
    def _mixes_states(self) -> bool:
        """Whether there may be both Arm and Thumb code. A PLT may be either.

        A branch between the two may need a thunk, however near its target is."""
        plan, symbols = self.plan, self.plan.inputs.symbols
        if not (bit := plan.arch.state_bit):
            return False
        functions = symbols.value[(symbols.type == STT.FUNC.value) & (symbols.shndx != 0)]
        states = {use.row.state for use in distinct_uses(plan).examples if use.row.ahead}
        has_plt = plan.is_dynamic or (symbols.type == STT.GNU_IFUNC.value).any()
        return bool(has_plt) or len(states.union((functions & bit).tolist())) > 1

    def piece(self, member: Member) -> Piece | None:
        """Return an input's piece, or None if it is not loaded whole."""
        if isinstance(member, Section):
            return self.inventory.whole(member)
        return self.inventory.commons.get(member)

    def place_of(self, piece: Piece | None) -> int | None:
        return self.solver.places[piece] if piece and self.solver.is_certain(piece) else None

    def place(self, member: Member) -> int | None:
        return self.place_of(self.piece(member))

    def size(self, member: Member, address: int) -> int | None:
        """The size of a section that relaxation may shrink is worked out from its bytes."""
        piece = self.piece(member)
        if piece and piece.size and not self.solver.fits(piece, address):
            return None
        return self.solver.size_at(piece, address) if piece and piece.relaxable else member.size

    def read(self, output: OutputRule, address: int, size: int) -> tuple[bytes, int] | None:
        if self.has_headers:
            return super().read(output, address, size)
        load, stored = self.solver.memory.load_at(address), self.solver.memory.stored(address, size)
        return (stored, load.offset + address - load.vaddr) if load and stored else None

    def load_address(self, output: OutputRule, start: int) -> int | None:
        if header := self.header(output):
            return self.load_address_of(header)
        load = self.solver.memory.load_at(start)
        is_known = load and not (self.has_headers or self.plan.command.is_flat)
        return load.paddr + start - load.vaddr if load and is_known else None

    def load_address_of(self, header: Section) -> int | None:
        """Return a section's load address, from the segment that holds it. NOBITS has none."""
        if not header.size or header.type == SHT.NOBITS:
            return None
        for load in self.segments:
            is_inside = 0 <= header.offset - load.offset < load.filesz
            if load.type == PT.LOAD and is_inside:
                return load.paddr + header.offset - load.offset
        return None

    def address_of(self, target: ResolvedSymbol) -> int | None:
        goal, distance = self.inventory.goal(target)
        if goal and self.place_of(goal) is not None:
            return self.solver.address(goal, distance)
        is_made = target.definition.kind is Kind.LINKER
        return next((s.value for s in self.symbols.get(target.name, ()) if is_made), None)

    def values(self, assignment: Assignment) -> dict[str, int]:
        used = self.place_of(self.inventory.names.get(anchor_of(assignment.name)))
        return ({} if used is None else {"where it is used": used}) | super().values(assignment)


def _has_branch(plan: Plan) -> bool:
    """Whether any input, live or not, has a relocation for which a linker may make a thunk."""
    rows = map(plan.arch.relocations.get, distinct(plan.inputs.sites.type).tolist())
    return any(row is None or row.branch_stub is BranchStub.THUNK for row in rows)


class GuidedImage(ObservedImage):
    """Passes the addresses that the script implies to the solver, if nothing contradicts them."""

    def suggest(self, member: Member, address: int, is_demanded: bool = True) -> None:
        piece, solver = self.piece(member), self.solver
        if piece is None or piece in solver.places or not solver.fits(piece, address):
            return
        is_telling = piece.references or piece.pattern.weight >= TELLING_BYTES
        if (is_demanded or is_telling) and not solver.cost(piece, address, 1):
            solver.put(piece, address)
