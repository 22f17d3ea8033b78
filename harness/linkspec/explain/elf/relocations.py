"""Shows the address of each section, and works each relocation out with this link's own numbers."""

from collections.abc import Sequence

from linkmodel.arch import immediate
from linkmodel.arch.code import Window, cpu_of
from linkmodel.arch.table import Base, Effect, Operand, RelocationType
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.result import Audit, Site
from linkspec.explain.elf.objects import is_of_interest
from linkspec.explain.layout import MOST_ROWS, Lines, indented, paragraph, spelled, table

LETTERS = {
    Operand.SYMBOL: "S is the symbol's address",
    Operand.CALL: "L is where a call must go: the function itself, or its PLT entry",
    Operand.GOT_SLOT: "G + GOT is the address of the symbol's slot in the GOT",
    Operand.GOT: "GOT is the address of the GOT",
    Operand.SIZE: "Z is the symbol's size",
    Operand.TP_OFFSET: "tpoff(S) is the variable's distance from the thread pointer",
    Operand.DTP_OFFSET: "dtpoff(S) is the variable's offset in its module's thread-local block",
    Operand.TP_OFFSET_SLOT: "gottpoff(S) is a GOT slot with its distance from the thread pointer",
    Operand.TP_DISTANCE: "-tpoff(S) is the distance from the variable to the thread pointer",
    Operand.TP_DISTANCE_SLOT: "gottpdist(S) is a GOT slot with its distance to the thread pointer",
    Operand.TLS_INDEX_SLOTS: "tlsgd(S) is a pair of GOT slots: its module and its offset there",
    Operand.TLS_MODULE_SLOTS: "tlsld(S) is a pair of GOT slots that names this module",
    Operand.TLS_DESCRIPTOR: "tlsdesc(S) is a pair of GOT slots: a function and its argument",
}


def own_sections(plan: Plan, files: Sequence[ElfFile]) -> list[Section]:
    return [s for s, file in plan.live.items() if file in files and is_of_interest(s) and s.size]


def tell_layout(sections: Sequence[Section], audit: Audit, plan: Plan, image: Image) -> Lines:
    placed = [(at, s) for s in sections if (at := audit.layout.address(s)) is not None]
    lead = "The linker gave the sections these addresses"
    if plan.command.is_position_independent:
        lead += ", which count from wherever the loader puts the file"
    rows = [
        (f"{at:#x}", _size(s, audit), load.permissions if (load := image.load_at(at)) else "", s)
        for at, s in sorted(placed, key=lambda pair: pair[0])
    ]
    yield from table(("address", "size", "segment", "section"), rows, f"{lead}:")


def _size(section: Section, audit: Audit) -> str:
    size = audit.layout.size(section)
    return str(size) if size == section.size else f"{size}, from {section.size}"


def tell_relocations(sections: Sequence[Section], audit: Audit, plan: Plan, image: Image) -> Lines:
    def row(relocation: Relocation) -> RelocationType:
        return plan.arch.relocations[relocation.type]

    relocations = [r for s in sections for r in s.relocations if row(r).operand is not Operand.NONE]
    by_section = {
        section: [s for s in audit.sites(section) if row(s.relocation).operand is not Operand.NONE]
        for section in sections
    }
    sites = [(section, site) for section in sections for site in by_section[section]]
    if sites:
        shrinks = any(map(audit.layout.may_have_shrunk, sections))
        remarks = _remarks([(row(s.relocation), s) for _, s in sites], shrinks)
        yield from paragraph(f"Then it applied the relocations. {'. '.join(remarks)}.")
    for section, site in sites[:MOST_ROWS]:
        yield ""
        name = spelled(site.symbol).strip()
        yield f"  {section}+{site.relocation.offset:#x}  {site.type}  {name}"
        yield from indented(_tell_site(section, site, by_section[section], plan, image), 3)
    if (unshown := len(relocations) - len(sites[:MOST_ROWS])) > 0:
        yield from ("", f"  ({unshown} more not shown)")


def _remarks(sites: Sequence[tuple[RelocationType, Site]], shrinks: bool) -> Lines:
    operands, bases = {row.operand for row, _ in sites}, {row.base for row, _ in sites}
    operands |= {Operand.GOT} if bases & {Base.GOT, Base.GOT_PAGE} else set()
    yield from (text for operand, text in LETTERS.items() if operand in operands)
    yield "A is the addend"
    if bases & {Base.PLACE, Base.PAGE}:
        yield "P is the address of the field that is filled in"
    if any(r.base is Base.PLACE and s.instruction and not r.immediate for r, s in sites):
        yield (
            "The CPU adds the field to the address of the next instruction, and not to P, "
            "so the assembler has subtracted the difference from the addend"
        )
    if bases & {Base.PAGE, Base.GOT_PAGE}:
        yield "Page(x) is x rounded down to 4 KiB"
    if any(row.is_part and row.effect is Effect.SET for row, _ in sites):
        yield "No instruction has room for a whole address, so several supply parts that add up"
    if shrinks:
        yield "Where a shorter form will do, the linker may delete bytes, and the rest moves up"


def _tell_site(
    section: Section, site: Site, others: Sequence[Site], plan: Plan, image: Image
) -> Lines:
    row = plan.arch.relocations[site.relocation.type]
    if site.operand is None and site.symbol == plan.arch.tls_get_addr and not site.chain:
        yield "this call was part of the sequence above, and was removed when that was rewritten"
        return
    dynamic = next((r for r in image.relocations if r.offset == site.place), None)
    if dynamic:
        named = image.symbols[dynamic.symbol].name if dynamic.symbol else ""
        value = f"{spelled(named) or 'the load address'} + {_signed(dynamic.addend)}"
        if dynamic.type == plan.arch.dynamic.irelative:
            value = f"what the resolver at {dynamic.addend:#x} returns"
        kind = plan.arch.relocation_name(dynamic.type)
        yield f"left to the loader: {kind} has it store {value} at {site.place:#x}"
    elif site.place in image.relr:
        yield f"left to the loader: DT_RELR has it add the load address to {site.field:#x}"
    elif _is_rewritten(section, site, plan, image):
        yield "relaxed: the linker rewrote the instruction, so the formula no longer applies"
        yield f"was:  {_as_compiled(section, site, plan)}"
    elif row.effect is not Effect.SET:
        yield f"{row.formula}: one term of a distance, which comes to {_signed(site.field)} in all"
    elif row.size:
        yield from _tell_sum(section, site, others, plan, image)
    if site.instruction:
        yield f"code: {site.instruction}"
    for number, step in enumerate(site.chain):
        yield f"{'      ->' if number else 'leads to'} {step}"


def _tell_sum(
    section: Section, site: Site, others: Sequence[Site], plan: Plan, image: Image
) -> Lines:
    """The calculation is shown only if its result is really what the output holds."""
    rows, bits = plan.arch.relocations, 8 * plan.arch.word_size
    row = rows[site.relocation.type]
    equation, stored = _worked(site, row, bits), image.read(site.place, row.size)
    if row.operand is Operand.PAIRED:
        label = plan.live[section].symbols[site.relocation.symbol].value
        first = next((other for other in others if other.relocation.offset == label), None)
        if first and (equation := _worked(first, rows[first.relocation.type], bits)):
            equation = f"the result for {section}+{label:#x} was {equation[1]:#x}", equation[1]
    if equation and row.encode(equation[1], stored) == stored:
        yield equation[0]
        if row.is_part:
            yield f"of that, this instruction supplies {row.decode(stored):#x}"
        inside = " among the instruction's own bits" if row.immediate else ""
        yield f"stored at {site.place:#x}{inside}, low byte first: {stored.hex(' ')}"
    else:
        yield f"{row.formula}: it holds {_signed(site.field)}, which could not be traced"


def _window(section: Section, site: Site, plan: Plan) -> Window | None:
    relocations = sorted(section.relocations)
    return cpu_of(plan.arch).window(section.data, relocations, relocations.index(site.relocation))


def instruction_offsets(section: Section, site: Site, plan: Plan) -> tuple[int, int]:
    """The start and the end, in the object's section, of the instructions that a relocation
    patches."""
    cpu, window = cpu_of(plan.arch), _window(section, site, plan)
    return window[:2] if window else cpu.instruction_span(section, 0, site.relocation.offset)


def _as_compiled(section: Section, site: Site, plan: Plan) -> str:
    start, end = instruction_offsets(section, site, plan)
    state = plan.arch.relocations[site.relocation.type].state
    return cpu_of(plan.arch).disassemble(section.data[start:end], start | state, "field")


def _is_rewritten(section: Section, site: Site, plan: Plan, image: Image) -> bool:
    """Whether the linker changed the instruction's opcode or length, and not just its field."""
    if (window := _window(section, site, plan)) is None:
        return False
    old, (start, end) = section.data[window.start : window.end], site.span
    if end - start != len(old):
        return True
    new = image.read(start, len(old))
    return bool((int.from_bytes(old, "little") ^ int.from_bytes(new, "little")) & window.opcodes)


def _signed(value: int, bits: int = 64) -> str:
    value = immediate.signed(value, bits)
    return f"({value:#x})" if value < 0 else f"{value:#x}"


def _worked(site: Site, row: RelocationType, bits: int) -> tuple[str, int] | None:
    """The formula with its numbers filled in, and its result. `bits` is the size of an address."""
    if site.operand is None:
        return None
    addend, modulus = site.relocation.addend, 1 << bits
    operand = site.operand % modulus
    # For a formula that subtracts GOT, the field gives its value.
    got = (operand + addend - site.field) % modulus
    result = row.compute(operand, addend, site.place, got)
    is_offset = row.operand.is_thread_local and row.base is Base.ZERO
    terms = f"{_signed(operand, bits if is_offset else 64)} + {_signed(addend)}"
    if row.base is Base.PAGE:
        terms = f"Page({terms}) - Page({site.place:#x})"
    elif row.base is not Base.ZERO:
        terms += f" - {_signed(row.origin(site.place, got))}"
    result = immediate.signed(result, bits if is_offset or row.base is not Base.ZERO else 64)
    return f"{row.formula} = {terms} = {result:#x}", result
