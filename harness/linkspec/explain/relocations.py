"""Where the sections went, and the sum that filled each hole, with this link's own numbers."""

from collections.abc import Sequence

from linkmodel.arch.table import Base, Operand, RelocationType
from linkmodel.formats.elf import ElfFile, Section
from linkmodel.formats.image import Image
from linkmodel.link.plan import Plan
from linkspec.audit.result import Audit, Site
from linkspec.explain.layout import MOST_ROWS, Lines, paragraph, prose, spelled, table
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
    for (section, site), row in list(zip(sites, rows, strict=True))[:MOST_ROWS]:
        yield ""
        yield f"  {section}+{site.relocation.offset:#x}  {site.type}  {spelled(site.symbol)}"
        for line in _tell_site(site, row, plan, image):
            yield from prose(line, " " * 6)
    if unshown := sum(len(section.relocations) for section in sections) - len(sites[:MOST_ROWS]):
        yield from ("", f"  ({unshown} more not shown)")


def _tell_site(site: Site, row: RelocationType, plan: Plan, image: Image) -> Lines:
    dynamic = next((r for r in image.relocations if r.offset == site.place), None)
    if dynamic:
        named = image.symbols[dynamic.symbol].name if dynamic.symbol else ""
        value = f"{spelled(named) or 'the load address'} + {signed(dynamic.addend)}"
        if dynamic.type == plan.arch.dynamic.irelative:
            value = f"what the resolver at {dynamic.addend:#x} returns"
        kind = plan.arch.relocation_name(dynamic.type)
        yield f"left to the loader: {kind} has it store {value} at {site.place:#x}"
    elif site.operand is None:
        yield "relaxed: the linker knew enough to rewrite the code, so the formula does not apply"
    elif row.size:
        yield arithmetic(site, row)
        stored = image.read(site.place, row.size).hex(" ")
        yield f"stored at {site.place:#x}, low byte first: {stored}"
        if site.place in image.relr:
            yield "the loader adds the load address to it (DT_RELR)"
    if site.instruction:
        yield f"in: {site.instruction}"
    if site.chain:
        yield f"leads to: {' -> '.join(site.chain)}"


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
