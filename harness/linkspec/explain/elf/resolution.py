"""Shows which archive members were extracted, and which definition each symbol resolves to, and
why.
"""

from linkmodel.formats.elf.abi import STB
from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.errors import ErrorKind
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkspec.explain.chapters import ResolutionList
from linkspec.explain.layout import Lines, counted, paragraph, prose, short, spelled, table

NO_WINNER = (ErrorKind.DUPLICATE, ErrorKind.UNDEFINED)


def own_objects(plan: Plan, own_files: frozenset[str]) -> list[ElfFile]:
    members = {member.file for member in plan.members if member.archive in own_files}
    return [file for file in plan.objects if file.name in own_files or file in members]


def own_targets(plan: Plan, own_files: frozenset[str]) -> list[ResolvedSymbol]:
    """The global names that the spec's own objects define or use."""
    targets = (
        target
        for file in own_objects(plan, own_files)
        for symbol, target in zip(file.symbols, plan.targets[file], strict=True)
        if symbol.bind != STB.LOCAL
    )
    return list(dict.fromkeys(targets))


def tell_resolution(plan: Plan, own_files: frozenset[str]) -> Lines:
    yield from _tell_members(plan, own_files)
    resolved = ResolutionList()
    yield from paragraph(resolved.HEADING)
    for target in own_targets(plan, own_files):
        if any(error.symbol == target.name and error.kind in NO_WINNER for error in plan.errors):
            yield from resolved.tell_error(spelled(target.name))
            continue
        losers = [*map(_definition, target.losers)]
        yield from resolved.tell(spelled(target.name), _winner(target), losers, target.rule)
        yield from (line for remark in _remarks(plan, target) for line in prose(remark, " " * 6))
    lost = "a COMDAT group that came earlier has the same signature"
    dropped = [
        (section, lost if section in plan.discarded else "nothing that is kept refers to it")
        for file in own_objects(plan, own_files)
        for section in file.sections
        if section.is_loaded and section.size and section not in plan.live
        if not section.name.startswith(".note")
    ]
    yield from table(("dropped section", "why"), dropped)
    if plan.needed:
        names = ", ".join(library.needed_name for library in plan.needed)
        yield from paragraph(f"The output tells the loader to load {names} (DT_NEEDED).")


def _tell_members(plan: Plan, own_files: frozenset[str]) -> Lines:
    taken = [member for member in plan.members if member.archive in own_files]
    rows = [
        (member.file.name, f"extracted: {short(member.wanted_by)} needs {spelled(member.symbol)}")
        if member.symbol
        else (member.file.name, f"extracted: {member.wanted_by}")
        for member in taken
    ]
    rows += [
        (name, "left out: it defines no symbol that was still needed")
        for archive, members in plan.archives.items()
        for name in members
        if archive in own_files and all(member.file.name != name for member in taken)
    ]
    yield from table(("archive member", "outcome"), rows)
    if others := len(plan.members) - len(taken):
        yield from paragraph(f"The system's archives add {counted(others, 'member')}.")


def _definition(definition: Definition) -> str:
    if definition.kind is Kind.LINKER or not definition.file:
        return "the linker's own"
    size = f", {counted(definition.size, 'byte')}" if definition.kind is Kind.COMMON else ""
    return f"{short(definition.file)} ({definition.strength}{size})"


def _winner(target: ResolvedSymbol) -> str:
    if target.definition.kind is not Kind.UNDEFINED:
        return _definition(target.definition)
    if target.preemptible:
        return "whatever the loader finds" + (", or else zero" if target.weak_reference else "")
    return "zero" if target.weak_reference else "nothing"


def _remarks(plan: Plan, target: ResolvedSymbol) -> Lines:
    if target in plan.copied:
        yield (
            "The code needs its address at link time, so the program has room for a copy. The "
            "loader fills that in (a copy relocation), and every module then uses the copy."
        )
    if target in plan.canonical:
        yield (
            "The code needs its address at link time, so the address of its PLT entry is used "
            "instead, in every module (a canonical PLT entry)."
        )
    if target.exported and target.preemptible:
        yield "It is exported, and at load time another module's definition may preempt it."
    elif target.exported:
        yield "It is exported, so other modules can be bound to it."
