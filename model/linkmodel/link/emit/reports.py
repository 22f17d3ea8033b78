"""`-Map`, `-y` and `--dependency-file`: what was read and chosen, why, and where it went."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from linkmodel.link.emit.places import Anchor
from linkmodel.link.emit.state import Link
from linkmodel.link.plan import Member, Plan
from linkmodel.link.resolve.liveness import contents
from linkmodel.link.script.choices import describe_choice
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol


def make_rules(output: str, inputs: Iterable[str]) -> Iterator[str]:
    """`--dependency-file`. Each input also gets an empty rule, so make goes on if it is deleted."""
    names = [_for_make(name) for name in inputs]
    yield " \\\n ".join([f"{_for_make(output)}:", *names])
    yield from (f"\n{name}:" for name in names)


def _for_make(name: str) -> str:
    return re.sub(r"(\\*)([ #:])", r"\1\1\\\2", name).replace("$", "$$")


def trace_symbols(plan: Plan) -> Iterator[str]:
    for name in plan.command.trace_symbols:
        symbols = [symbol for symbol in plan.symbols.values() if symbol.name == name]
        for library in plan.libraries:
            if any(wanted.name == name for wanted in library.undefined):
                yield f"{library.name}: reference to {name}"
            if name in library.exports and not symbols:
                yield f"{library.name}: definition of {name} (shared), which no object uses"
        for symbol in symbols:
            objects = {file.name for file in plan.objects}
            referrers = (file for file in symbol.referrers if file in objects)
            yield from (f"{file}: reference to {name}" for file in referrers)
            yield from (_why_extracted(member) for member in plan.members if member.symbol == name)
            yield from _why_chosen(symbol)


def _why_extracted(member: Member) -> str:
    if member.symbol is None:
        return f"{member.file.name}: extracted under --whole-archive [archive.whole-archive]"
    return (
        f"{member.file.name}: extracted for {member.symbol}, which {member.wanted_by} needs"
        " [archive.needed-member]"
    )


def _why_chosen(symbol: ResolvedSymbol) -> Iterator[str]:
    def mention(definition: Definition) -> str:
        file = definition.file or "the linker"
        return f"{file}: definition of {symbol.name} ({definition.strength})"

    if symbol.definition.kind is Kind.UNDEFINED:
        yield f"nothing defines {symbol.name} [{symbol.rule}]"
    else:
        yield f"{mention(symbol.definition)} is chosen [{symbol.rule}]"
    yield from (f"{mention(loser)} is not chosen" for loser in symbol.losers)


def link_map(link: Link) -> Iterator[str]:
    plan = link.plan
    parts = {
        "Archive members": [_why_extracted(member) for member in plan.members],
        "Needed libraries": [f"{lib.needed_name}: {lib.name}" for lib in plan.needed],
        "Definitions": [line for t in plan.symbols.values() for line in _why_chosen(t)],
        "Dropped sections": list(_dropped(plan)),
        "Portability": [
            describe_choice(*each, plan.dialect) for each in link.script_choices.items()
        ],
        "Layout": list(_layout(link)),
    }
    for title, lines in parts.items():
        if lines:
            yield from (title, *(f"  {line}" for line in lines), "")


def _dropped(plan: Plan) -> Iterator[str]:
    for file in plan.objects:
        for section in contents(plan.command, [file], frozenset()):
            if section in plan.discarded:
                yield f"{section} [comdat.one-group-kept]"
            elif section in plan.script.discarded:
                yield f"{section} [script.discard]"
            elif section.size and section not in plan.live:
                yield f"{section} [gc.drops-unreachable]"


def _layout(link: Link) -> Iterator[str]:
    """Each output section, then the input sections and the global symbols in it, by address."""
    rows: dict[Anchor, list[tuple[int, str, str]]] = defaultdict(list)
    for section, placement in link.placements.items():
        first = placement.first
        how = " (in pieces)" if len(placement.starts) > 1 else ""
        if section.size:
            rows[first.anchor].append((first.value, f"{section.size:#x}", f"  {section}{how}"))
    for name, symbol in link.plan.symbols.items():
        if not link.is_dropped(symbol):
            place = link.address_of(symbol)
            rows[place.anchor].append((place.value, "", f"    {name}"))

    yield f"{'address':>18} {'size':>10}"
    for output in link.sections:
        whole = (output.address, f"{output.size:#x}", output.name)
        own = [row for part in (output, *output.parts) for row in rows[part]]
        for address, size, what in (whole, *sorted(own, key=lambda row: row[0])):
            yield f"{address:#18x} {size:>10}  {what}"
    for anchor in link.linker_defined_symbols.values():
        for address, size, what in rows[anchor]:
            yield f"{address:#18x} {size:>10}  {what.strip()}"
