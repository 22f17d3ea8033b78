"""The effects of a script that the model cannot predict. Each becomes an unknown of the plan."""

from collections.abc import Iterator

from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.link.errors import Unknown, UnknownKind, Unsupported, ambiguous
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind


def find_unknowns(plan: Plan) -> Iterator[Unknown]:
    """Raises Unsupported if the layout cannot be carried out."""
    script, settings = plan.script, plan.script.source.settings
    stated = settings.get("OUTPUT_FORMAT", "binary")
    if not (stated == "binary" or stated.startswith(plan.arch.output_format)):
        raise Unsupported(f"OUTPUT_FORMAT({stated}) for objects of {plan.arch.output_format}")
    if "OUTPUT" in settings and not plan.command.has("o", "output"):
        yield Unknown(UnknownKind.INPUT, "an output whose name comes from OUTPUT in a script")
    for member in plan.members:
        if (late := script.symbols.final.get(member.symbol or "")) and not late.is_provided:
            message = f"{late.where} assigns {late.name}, which {member.file.name} defines too"
            yield Unknown(UnknownKind.SCRIPT, message, is_confined=False)
    for target in (*plan.exports, *script.symbols.roots):
        if target.definition.section in script.discarded:
            yield ambiguous(f"{target.name}, whose section the script discards", target.name)
    if script.source.obstacles:
        yield from _without_layout(plan)
    elif len({script.homes.get(section) for section in plan.live if is_eh_frame(section)}) > 1:
        raise Unsupported("a script that puts .eh_frame in several output sections")


def _without_layout(plan: Plan) -> Iterator[Unknown]:
    """The unknowns of a link whose script's layout was dropped."""
    script = plan.script.source
    # Linkers differ on whether a name in an expression extracts a member.
    extracts = any(member.symbol in script.externs for member in plan.members)
    is_confined = not (extracts or plan.script.lost_tables)
    yield Unknown(UnknownKind.SCRIPT, "; ".join(script.obstacles), is_confined=is_confined)
    # These two symbols are only bases for offsets, so any value is right.
    bases = ("_GLOBAL_OFFSET_TABLE_", plan.arch.global_pointer)
    made = (t.name for t in plan.symbols.values() if t.definition.kind is Kind.LINKER)
    if names := [name for name in made if name not in bases]:
        yield ambiguous("the values of the symbols that the script or the linker defines", *names)
