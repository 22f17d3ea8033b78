"""What the output's headers give before any piece is placed: its tables, and some addresses."""

from collections.abc import Iterator
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import DT, PT, STB, STT
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.inputs.pieces import Piece, Role
from linkspec.backends.elf.audit.layout.solver import PlacementSolver

_IFUNC = STT.GNU_IFUNC.value
_SIZED_TABLES = {
    DT.RELA: DT.RELASZ,
    DT.REL: DT.RELSZ,
    DT.JMPREL: DT.PLTRELSZ,
    DT.RELR: DT.RELRSZ,
    DT.ANDROID_RELA: DT.ANDROID_RELASZ,
    DT.ANDROID_REL: DT.ANDROID_RELSZ,
    DT.ANDROID_RELR: DT.ANDROID_RELRSZ,
    DT.STRTAB: DT.STRSZ,
}


class Seed(NamedTuple):
    """A symbol whose address a header gives."""

    target: ResolvedSymbol
    value: int
    field: str | None = None
    """The name of the header's field, or None if a dynamic symbol gives the address."""
    is_same_kind: bool = True
    """False if only one of the target and the dynamic symbol is an IFUNC."""


def seeds_of(plan: Plan, memory: LoadedImage) -> list[Seed]:
    named, seeds = memory.named, []
    for target in plan.symbols.values():
        if target.name in named and (symbol := exported_as(memory, target)):
            is_same_kind = (symbol.type == _IFUNC) == (target.definition.type == _IFUNC)
            seeds.append(Seed(target, symbol.value, None, is_same_kind))
    fields = header_fields(plan, memory.image)
    return seeds + [Seed(target, at, field) for field, at, target in fields if at is not None]


def seed_from_headers(solver: PlacementSolver, seeds: list[Seed]) -> None:
    """Reserve the places of the linker's own tables, and cast the first votes."""
    plan, memory = solver.plan, solver.memory
    for name, address, size in _tables(memory.image, plan.arch):
        solver.put(Piece(Role.TABLE, name, size), address)
    for target, value, field, is_same_kind in seeds:
        goal, distance = solver.inventory.goal(target)
        if goal and field:
            solver.vote(goal, solver.start_of(goal, distance, value), field, field)
        elif goal and goal.role is Role.COPY and goal not in solver.places:
            solver.put(goal, value)
        elif goal and is_same_kind:
            address = value + (memory.tls_block.number if goal.is_thread_local else 0)
            start = solver.start_of(goal, distance, address)
            solver.vote(goal, start, f"the dynamic symbol {target.name}", target)


def exported_as(memory: LoadedImage, target: ResolvedSymbol) -> DynamicSymbol | None:
    """The dynamic symbol that defines this symbol, if there is one."""
    if target.definition.bind == STB.LOCAL:  # A dynamic symbol with its name is another symbol.
        return None
    defined = [symbol for symbol in memory.named.get(target.name, ()) if symbol.is_defined]
    has_namesakes = len(defined) > 1 or any(symbol.is_hidden_version for symbol in defined)
    # A copied variable has one particular version, and so has a name from `.symver`.
    if has_namesakes or target.definition.version or target.definition.kind is Kind.SHARED:
        defined = [symbol for symbol in defined if symbol.version == target.version]
    return defined[0] if defined else None


def header_fields(plan: Plan, image: Image) -> Iterator[tuple[str, int | None, ResolvedSymbol]]:
    """Yield each header field that should hold a symbol's address: its name, value and symbol."""
    if plan.entry and (plan.command.is_program or plan.command.entry):
        yield "the entry point", image.header.entry, plan.entry
    for tag, name in ((DT.INIT, plan.command.init), (DT.FINI, plan.command.fini)):
        target = plan.symbols.get(name)
        if image.dynamic and target and target.definition.kind is Kind.SECTION:
            yield f"DT_{tag.name}", image.tags.get(tag), target


def _tables(image: Image, arch: Arch) -> Iterator[tuple[str, int, int]]:
    header, tags, elf = image.header, image.tags, arch.elf
    for name, offset, size in (
        ("the ELF header", 0, elf.ehdr.size),
        ("the program headers", header.phoff, header.phnum * elf.phdr.size),
    ):
        load = next((s for s in image.loads if 0 <= offset - s.offset < s.filesz), None)
        if load:
            start = offset - load.offset
            yield name, load.vaddr + start, min(size, load.filesz - start)
    if dynamic := image.segment(PT.DYNAMIC):
        yield "the dynamic section", dynamic.vaddr, (len(image.dynamic) + 1) * elf.dyn.size
    for start, length in _SIZED_TABLES.items():
        if start in tags:
            yield f"the table at DT_{start.name}", tags[start], tags.get(length, 0)
    if DT.SYMTAB in tags:
        yield "the dynamic symbols", tags[DT.SYMTAB], len(image.symbols) * elf.sym.size
    if DT.PLTGOT in tags and image.plt_relocations and not image.binds_now:
        size = arch.reserved_words.total * arch.slot_size
        yield "the GOT's reserved words", tags[DT.PLTGOT], size
