"""Where the sections went, and the sum that filled each hole, with this link's own numbers."""

from collections.abc import Sequence

from linkmodel.arch.table import Base, Operand, RelocationType
from linkmodel.formats.elf import ElfFile, Section
from linkmodel.formats.image import Image
from linkmodel.link.plan import Plan
from linkspec.audit.output import CPUS
from linkspec.audit.result import Audit, Site
from linkspec.explain.layout import MOST_ROWS, Lines, indented, paragraph, spelled, table
from linkspec.explain.objects import is_of_interest

LETTERS = {
    Operand.SYMBOL: "S is the symbol's address",
    Operand.CALL: "L is where a call must go: the function itself, or its PLT entry",
    Operand.GOT_SLOT: "G + GOT is the address of the symbol's slot in the GOT",
    Operand.GOT: "GOT is the address of the GOT",
    Operand.SIZE: "Z is the symbol's size",
    Operand.TP_OFFSET: "tpoff(S) is the variable's distance from the thread pointer",
    Operand.DTP_OFFSET: "dtpoff(S) is the variable's offset in its module's thread-local block",
    Operand.TP_OFFSET_SLOT: "gottpoff(S) is a GOT slot with its distance from the thread pointer",
    Operand.TLS_INDEX_SLOTS: "tlsgd(S) is a pair of GOT slots: its module and its offset there",
    Operand.TLS_MODULE_SLOTS: "tlsld(S) is a pair of GOT slots that names this module",
    Operand.TLS_DESCRIPTOR: "tlsdesc(S) is a pair of GOT slots: a function and its argument",
}


def own_sections(plan: Plan, files: Sequence[ElfFile]) -> list[Section]:
    return [s for s, file in plan.live.items() if file in files and is_of_interest(s) and s.size]


def tell_layout(sections: Sequence[Section], audit: Audit, plan: Plan, image: Image) -> Lines:
    placed = [(at, s) for s in sections if (at := audit.layout.address(s)) is not None]
    if placed:
        moves = plan.command.is_position_independent
        yield from paragraph(
            "The linker gave the sections these addresses"
            + (", which count from wherever the loader puts the file:" if moves else ":")
        )
    rows = [
        (f"{at:#x}", section.size, load.permissions if (load := image.load_at(at)) else "", section)
        for at, section in sorted(placed, key=lambda pair: pair[0])
    ]
    yield from table(("address", "size", "segment", "section"), rows)


def tell_relocations(sections: Sequence[Section], audit: Audit, plan: Plan, image: Image) -> Lines:
    sites = [(section, site) for section in sections for site in audit.sites(section)]
    rows = [plan.arch.relocations[site.relocation.type] for _, site in sites]
    if sites:
        letters = [
            text for operand, text in LETTERS.items() if operand in {r.operand for r in rows}
        ]
        letters.append("A is the addend")
        if any(row.base is Base.PLACE for row in rows):
            letters.append(
                "P is the hole's own address. The CPU counts from the end of the instruction, "
                "which is what a small negative addend makes up for"
            )
        yield from paragraph(f"Then it filled the holes. {'. '.join(letters)}.")
    for section, site in sites[:MOST_ROWS]:
        yield ""
        yield f"  {section}+{site.relocation.offset:#x}  {site.type}  {spelled(site.symbol)}"
        yield from indented(_tell_site(section, site, plan, image), 3)
    if unshown := sum(len(section.relocations) for section in sections) - len(sites[:MOST_ROWS]):
        yield from ("", f"  ({unshown} more not shown)")


def _tell_site(section: Section, site: Site, plan: Plan, image: Image) -> Lines:
    row = plan.arch.relocations[site.relocation.type]
    if site.operand is None and site.symbol == plan.arch.tls_get_addr and not site.chain:
        yield "this call was part of the sequence above, and went when that was rewritten"
        return
    dynamic = next((r for r in image.relocations if r.offset == site.place), None)
    if dynamic:
        named = image.symbols[dynamic.symbol].name if dynamic.symbol else ""
        value = f"{spelled(named) or 'the load address'} + {signed(dynamic.addend)}"
        if dynamic.type == plan.arch.dynamic.irelative:
            value = f"what the resolver at {dynamic.addend:#x} returns"
        kind = plan.arch.relocation_name(dynamic.type)
        yield f"left to the loader: {kind} has it store {value} at {site.place:#x}"
    elif site.place in image.relr:
        yield f"left to the loader: DT_RELR has it add the load address to {site.field:#x}"
    elif site.operand is None and _is_rewritten(section, site, image):
        yield "relaxed: the linker rewrote the instruction, so the formula no longer applies"
        yield f"was:  {_as_compiled(section, site, plan)}"
    elif site.operand is None:
        yield f"{row.formula}: it holds {signed(site.field)}, which could not be traced"
    elif row.size:
        yield arithmetic(site, row)
        stored = image.read(site.place, row.size).hex(" ")
        yield f"stored at {site.place:#x}, low byte first: {stored}"
    if site.instruction:
        yield f"code: {site.instruction}"
    for number, step in enumerate(site.chain):
        yield f"{'      ->' if number else 'leads to'} {step}"


def _as_compiled(section: Section, site: Site, plan: Plan) -> str:
    cpu, offset = CPUS[plan.arch.name], site.relocation.offset
    relocations = sorted(section.relocations)
    window = cpu.window(section.data, relocations, relocations.index(site.relocation))
    start, end = window[:2] if window else cpu.instruction_span(section, 0, offset)
    return cpu.disassemble(section.data[start:end], start, "hole")


def _is_rewritten(section: Section, site: Site, image: Image) -> bool:
    """The bytes just before a field say which instruction it belongs to."""
    offset = site.relocation.offset
    start, end = max(offset - 3, 0), offset + (site.field == 0)
    return image.read(site.place + start - offset, end - start) != section.data[start:end]


def signed(value: int) -> str:
    value = (value + 2**63) % 2**64 - 2**63
    return f"({value:#x})" if value < 0 else f"{value:#x}"


def arithmetic(site: Site, row: RelocationType) -> str:
    assert site.operand is not None
    addend, result = site.relocation.addend, row.decode(row.encode(site.field))
    terms = f"{signed(site.operand)} + {signed(addend)}"
    if row.base is not Base.ZERO:
        base = site.place if row.base is Base.PLACE else site.operand + addend - result
        terms += f" - {signed(base)}"
    return f"{row.formula} = {terms} = {signed(result).strip('()')}"
