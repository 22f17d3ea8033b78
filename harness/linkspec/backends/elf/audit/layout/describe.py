"""Describes sites, addresses and values for findings and for `explain`."""

from bisect import bisect_right
from functools import lru_cache
from operator import attrgetter

from linkmodel.arch.immediate import signed
from linkmodel.arch.table import Base, Operand
from linkmodel.formats.elf.abi import STT
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.formats.elf.read import demangle
from linkmodel.link.symbols import Definition
from linkspec.backends.elf.audit.decode.tracing import Trace
from linkspec.backends.elf.audit.decode.values import FIXED, THREAD_LOCAL, Broken, Unknown, Value
from linkspec.backends.elf.audit.inputs.pieces import Piece, Reference, Role
from linkspec.backends.elf.audit.layout.solver import PlacementSolver
from linkspec.backends.elf.audit.symbol_attributes import versioned
from linkspec.recover.pattern import Span

_LONGEST_SWEEP = 1 << 16
_LONGEST_QUOTE = 24
_MOST_DISASSEMBLED = 500
_POSITION = attrgetter("section_number", "value")
_TAKE_AN_OFFSET = (
    *(Operand.SYMBOL, Operand.CALL, Operand.SIZE, Operand.SEGMENT_OFFSET),
    *(Operand.TP_OFFSET, Operand.DTP_OFFSET),
)
"""The operands whose addend counts from the symbol. For others it counts from the GOT or a slot."""


def site(solver: PlacementSolver, reference: Reference) -> str:
    """Describe a site, as in `main.o:.text+0x9  call level  (R_X86_64_PLT32)`, with its type."""
    solver.sites_described += 1
    if solver.sites_described > _MOST_DISASSEMBLED:
        return f"{reference}  {demangle(reference.target.name)}  ({reference.type.name})"
    name, addend = target_name(solver, reference), reference.relocation.addend
    is_exact = reference.type.immediate or not _span(solver, reference)
    if addend and reference.target.definition.type != STT.SECTION and is_exact:
        name += f"{addend:+#x}"
    shown = instruction(solver, reference, name) or name
    if name not in shown and (reference.type.immediate or reference.type.operand is Operand.NONE):
        shown += f"  <{name}>"
    return f"{reference}  {shown}  ({reference.type.name})"


def aim(solver: PlacementSolver, reference: Reference) -> int:
    """The offset that a site means in its target, if that is a section symbol. Otherwise 0."""
    is_section = reference.target.definition.type == STT.SECTION
    return _meant_addend(solver, reference) if is_section else 0


def symbol_offset(solver: PlacementSolver, reference: Reference) -> int:
    """The 8 of a site that means `table+8`. It is 0 for a section symbol, which has an `aim`."""
    is_named = reference.target.definition.type != STT.SECTION
    has_offset = is_named and reference.type.operand in _TAKE_AN_OFFSET
    return _meant_addend(solver, reference) if has_offset else 0


def _meant_addend(solver: PlacementSolver, reference: Reference) -> int:
    """The addend, less the part that only allows for where the CPU counts from, as x86's -4."""
    is_from_end = reference.type.base is Base.PLACE and not reference.type.immediate
    span = _span(solver, reference) if is_from_end else None
    ahead = span[1] - reference.offset if span else reference.type.ahead
    return reference.relocation.addend + ahead


def target_name(solver: PlacementSolver, reference: Reference) -> str:
    target, offset = reference.target, aim(solver, reference)
    if target.definition.type == STT.SECTION and reference.goal:
        return _symbol_at(solver, reference.goal, offset) or f"{target.name}{offset:+#x}"
    return demangle(target.name)


def instruction(
    solver: PlacementSolver, reference: Reference, name: str | None = None
) -> str | None:
    span = _span(solver, reference)
    if span is None or reference.piece not in solver.places:
        return None
    start, end = (solver.address(reference.piece, offset) for offset in span)
    if start == end and span[0] != span[1]:
        return "(deleted)"
    code = solver.memory.read(start, end - start)
    return solver.tracer.cpu.disassemble(code, start + reference.type.state, name)


def _span(solver: PlacementSolver, reference: Reference) -> Span | None:
    """The offsets of the instructions that hold the field. None for data."""
    section, offset = reference.piece.section, reference.offset
    if section is None or not section.is_code:
        return None
    if reference.window:
        return reference.window.start, reference.window.end
    if reference.type.immediate:
        return offset, offset + reference.type.size
    before = _symbol_before(solver, reference.piece, offset - 1)
    start = max(before.value if before else 0, offset - _LONGEST_SWEEP)
    start, end = solver.tracer.cpu.instruction_span(section, start, offset)
    return (start, end) if start < end else None


def _symbol_at(solver: PlacementSolver, piece: Piece, offset: int) -> str | None:
    symbol = _symbol_before(solver, piece, offset)
    if symbol is None or (inside := offset - symbol.value) >= max(symbol.size, 1):
        return None
    return demangle(symbol.name) + (f"+{inside:#x}" if inside else "")


def _symbol_before(solver: PlacementSolver, piece: Piece, offset: int) -> Symbol | None:
    """The last symbol that starts at or before an offset of the piece's section."""
    if piece.section is None or piece.section not in solver.plan.live:
        return None
    symbols, number = _in_order(solver.plan.live[piece.section]), piece.section.number
    index = bisect_right(symbols, (number, offset), key=_POSITION)
    return symbols[index - 1] if index and symbols[index - 1].section_number == number else None


@lru_cache(maxsize=256)
def _in_order(file: ElfFile) -> list[Symbol]:
    return sorted((s for s in reversed(file.symbols) if _is_name(s)), key=_POSITION)


def _is_name(symbol: Symbol) -> bool:
    """Whether it is worth showing: not a section symbol, mapping symbol or assembler's label."""
    return symbol.type != STT.SECTION and not symbol.name.startswith(("$x", "$d", ".L0 "))


def definition(name: str, found: Definition, offset: int = 0) -> str:
    shown = demangle(name) + plus(offset)
    return f"{shown} in {found.file}" if found.file else shown


def plus(offset: int) -> str:
    return f"{offset:+#x}" if offset else ""


def quoted(data: bytes) -> str:
    return repr(data[:_LONGEST_QUOTE])[1:] + ("..." if len(data) > _LONGEST_QUOTE else "")


def input_offset(solver: PlacementSolver, piece: Piece, address: int) -> int:
    """Where in a piece's input the byte at an address was, before any were deleted."""
    offset, moved = address - solver.places[piece], solver.moved(piece)
    return bisect_right(range(piece.size), offset, key=moved) - 1 if moved else offset


def place(solver: PlacementSolver, address: int, thread_local: bool = False) -> str:
    """Describe what lies at an address."""
    for piece in solver.occupancy.within(address, 1, thread_local):
        offset = input_offset(solver, piece, address)
        if piece.role is Role.ENTRY:
            return quoted(piece.pattern.data[offset:])
        if piece.role is not Role.SECTION:
            return f"{piece}+{offset:#x}" if offset else str(piece)
        name = _symbol_at(solver, piece, offset)
        return f"{name} in {piece.section.file}" if name and piece.section else piece.at(offset)
    if not thread_local and solver.memory.load_at(address) is None:
        return "nothing that is loaded"
    return "no part of any input"


def value(solver: PlacementSolver, shown: Value) -> str:
    memory = solver.memory
    beyond = plus(signed(shown.number, 8 * memory.word_size))
    if shown.terms == memory.here:
        return f"{shown.number:#x}  {place(solver, shown.number)}"
    if shown.terms == FIXED:
        return f"{shown.number:#x}  wherever the module is loaded"
    if shown.terms == THREAD_LOCAL:
        offset = signed(shown.minus(memory.tls_block).number, 8 * memory.word_size)
        return f"TLS{offset:+#x}  {place(solver, shown.number, thread_local=True)}"
    if (index := shown.key_of(Unknown.IMPORT)) is not None:
        symbol = memory.image.symbols[index]
        name = versioned(demangle(symbol.name), symbol.version, is_hidden=True)
        return f"{name}{beyond}  as the loader finds it"
    if (resolver := shown.key_of(Unknown.IFUNC)) is not None:
        return f"what {resolver:#x} returns{beyond}  {place(solver, resolver)}"
    names = sorted(unknown.name.lower().replace("_", " ") for unknown, _, _ in shown.terms)
    return f"a value that depends on: {', '.join(dict.fromkeys(names))}"


def reached(
    solver: PlacementSolver, reference: Reference, trace: Trace, offset: int = 0
) -> Value | None:
    """What the site finally refers to, past any PLT entry.

    `offset` is its `symbol_offset`. Without it, this is where the site takes its symbol to be."""
    if trace.reading is None:
        return None
    memory, stub = solver.memory, solver.tracer.stub_at(trace.stub)
    try:
        value = memory.word(stub.slot, reference.is_to_ifunc) if stub else trace.reading.value
    except Broken:
        return None
    return memory.wrapped(value.shifted(aim(solver, reference) + offset))


def steps(solver: PlacementSolver, reference: Reference, trace: Trace) -> list[str]:
    """Describe the dynamic relocation, thunks, GOT slots and PLT entry that a site goes through."""
    found = [f"{thunk:#x}  thunk" for thunk in (trace.reading.thunks if trace.reading else ())]
    if trace.reading and trace.reading.slot is not None:
        found.append(_slot(solver, trace.reading.slot))
    if stub := solver.tracer.stub_at(trace.stub):
        found += [f"{trace.stub:#x}  PLT entry", _slot(solver, stub.slot)]
    if reference.type.operand is Operand.SYMBOL:
        field = solver.address(reference.piece, reference.offset)
        if patch := solver.memory.patches.get(field):
            found.insert(0, f"{field:#x}  {solver.memory.arch.relocation_name(patch.type)}")
    return found


def _slot(solver: PlacementSolver, address: int) -> str:
    patch = solver.memory.patches.get(address)
    filler = solver.memory.arch.relocation_name(patch.type) if patch else "no relocation"
    return f"{address:#x}  GOT slot, with {filler}"


def placed_by(solver: PlacementSolver, *pieces: Piece) -> tuple[str, ...]:
    """For each piece that has no bytes to identify it, say which references gave its address."""
    lines = []
    for piece in pieces:
        if not piece.pattern.weight and (voters := list(solver.voters(piece))):
            first = voters[0] if isinstance(voters[0], str) else site(solver, voters[0])
            # Often its other half.
            rest = voters[1] if len(voters) == 2 else f"{len(voters) - 1} more"
            others = f" and {rest}" if voters[1:] else ""
            lines.append(f"{piece} is placed by {first}{others}")
    return tuple(lines)
