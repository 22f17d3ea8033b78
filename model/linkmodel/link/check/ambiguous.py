"""Links that correct linkers carry out in different ways, and that no dialect choice covers.

Each becomes an unknown of the plan that lists the symbols it affects, so that no linker is blamed
for resolving those differently.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import SHN, STB, STT, STV
from linkmodel.link.check.undefined import is_missing
from linkmodel.link.errors import Unknown, ambiguous
from linkmodel.link.inputs.archive import InputArchive
from linkmodel.link.inputs.library import Library, Mention
from linkmodel.link.inputs.objects import global_symbols
from linkmodel.link.options.command import Command, Output
from linkmodel.link.options.defsym import parse_defsym
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.exports import excluded_files
from linkmodel.link.resolve.uses import Uses
from linkmodel.link.symbols import Kind, ResolvedSymbol

_RESERVED = ("_end", "_edata", "__bss_start")


def ambiguous_names(plan: Plan, uses: Uses) -> Iterator[Unknown]:
    """The symbols whose definition is unclear. It may then be unclear even whether the link is
    valid."""
    sound = chain(
        _wrapping(plan), _versions(plan, uses), _symbolic(plan, uses), _imports(plan, uses)
    )
    yield from (unknown._replace(is_plan_sound=True) for unknown in sound)
    yield from chain(_assignments(plan), _members(plan), _kinds_of_use(plan, uses))


def widen(unknowns: Iterable[Unknown], plan: Plan) -> tuple[Unknown, ...]:
    """Adds each symbol's wrappers and aliases, and decides whether anything else depends on
    them."""
    widened, decisive = [], cache(lambda: _decisive_names(plan))
    for unknown in unknowns:
        names = set(unknown.subjects)
        for name in plan.command.wrap:
            if names & (family := {name, f"__wrap_{name}", f"__real_{name}"}):
                names |= family
        for library in plan.libraries:  # The names of one variable share its copy.
            found = filter(None, map(library.definition, tuple(names)))
            names |= {a.name for d in found if d.type != STT.FUNC for a in library.aliases(d)}
        is_confined = unknown.is_confined and names.isdisjoint(decisive())
        widened.append(unknown._replace(subjects=tuple(sorted(names)), is_confined=is_confined))
    return tuple(widened)


def _decisive_names(plan: Plan) -> set[str]:
    """The symbols whose resolution may change other symbols, or the members, libraries or
    sections."""
    command = plan.command
    names = [*plan.script.symbols.before, *(parse_defsym(d).symbol or "" for d in command.defsym)]
    for file, options in plan.found:
        if isinstance(file, InputArchive):
            names += (key for key, _ in file.index)
        elif isinstance(file, Library) and options.as_needed:
            names += file.exports
    if command.gc_sections or command.icf != "none":
        targets = plan.symbols.values()
        names += (t.name for t in targets if any(d.section for d in (t.definition, *t.losers)))
    return {name.partition("@")[0] for name in names}


def _wrapping(plan: Plan) -> Iterator[Unknown]:
    """The manuals say only that `--wrap` diverts undefined references, and leave these cases
    open."""
    wrapped = {*plan.command.wrap, *(f"__real_{name}" for name in plan.command.wrap)}
    is_static = not plan.is_dynamic and plan.command.is_program

    def visibility_matters(name: str) -> bool:
        """A static program exports nothing, so a defined symbol's visibility has no effect
        there."""
        target = plan.symbols.get(name)
        return not (is_static and target and target.definition.is_in_output)

    if not wrapped:
        return
    for file in plan.objects:
        for symbol in global_symbols(file):
            name, at, _ = symbol.name.partition("@")
            if name not in wrapped:
                continue
            if name in plan.command.undefined:
                yield ambiguous(f"-u {name}, which --wrap may or may not divert", name)
            if name == plan.command.entry_name:
                yield ambiguous(f"--wrap of the entry symbol {name}", name)
            if at:
                yield ambiguous(f"--wrap of {name}, which has a version", name)
            if (
                symbol.shndx == SHN.UNDEF
                and symbol.visibility != STV.DEFAULT
                and visibility_matters(name)
            ):
                yield ambiguous(f"--wrap of a reference to {name} that has a visibility", name)
            if symbol.shndx != SHN.UNDEF and _may_extract_wrapper(plan, name):
                yield ambiguous(f"{file.name}'s own {name}, whose wrapper is in an archive", name)
            if file.section_of(symbol) in plan.discarded:
                yield ambiguous(f"--wrap of {name}, which a dropped COMDAT group defines", name)


def _may_extract_wrapper(plan: Plan, name: str) -> bool:
    """The model extracts a member only for a name that an object leaves undefined."""
    wrapper = plan.symbols.get(f"__wrap_{name}")
    if wrapper is None or wrapper.definition.is_in_output:
        return False
    archives = (file for file, _ in plan.found if isinstance(file, InputArchive))
    return any(key == wrapper.name for archive in archives for key, _ in archive.index)


def _versions(plan: Plan, uses: Uses) -> Iterator[Unknown]:
    wanted = {k: t for k, t in plan.symbols.items() if "@" in k and not t.definition.is_in_output}
    namesakes = Counter(target.name for target in (plan.symbols.values() if wanted else ()))
    for key, target in wanted.items():
        plain = plan.symbols.get(target.name)
        if plain and plain.definition.is_in_output:
            why = f"a reference to {key}, when an object defines {target.name} itself"
            yield ambiguous(why, target.name)
        is_unmet = target.definition.kind is Kind.UNDEFINED and target.weak_reference
        if is_unmet and namesakes[target.name] > 1:
            why = (
                f"a weak reference to {key}, which nothing defines, beside another to {target.name}"
            )
            yield ambiguous(why, target.name)
    # Whether a use goes through the loader depends on whether the name is exported.
    for target in _used(
        uses, lambda t: t.preemptible and t.definition.is_in_output and not t.exported
    ):
        if target.definition.version in (None, *(version.name for version in plan.versions)):
            why = f"a use of {target.name}, whose own version would make it local"
            yield ambiguous(why, target.name)


def _used(uses: Uses, holds: Callable[[ResolvedSymbol], bool]) -> Iterable[ResolvedSymbol]:
    return dict.fromkeys(use.target for use in uses.where(lambda use: holds(use.target)))


def _assignments(plan: Plan) -> Iterator[Unknown]:
    command, is_library = plan.command, plan.command.output is Output.SHARED
    for name, source, _ in map(parse_defsym, command.defsym):
        if (text := plan.symbols[name].definition.anchor) in command.defsym:
            why = f"--defsym {text}, whose symbol is COMMON, in a shared library or assigned later"
            yield ambiguous(why, name, is_confined=False)
        elif source and is_library and plan.symbols[source].visibility == STV.PROTECTED:
            why = f"--defsym {name} to a protected symbol, whose visibility it may or may not take"
            yield ambiguous(why, name)
        if plan.symbols[name].definition.file in excluded_files(command, plan.members):
            why = f"--defsym {name} to a symbol of a member, which --exclude-libs may hide too"
            yield ambiguous(why, name)
        if name in command.undefined and plan.archives:
            why = f"-u {name} beside a --defsym of it, which may or may not extract a member"
            yield ambiguous(why, name)
    for assignment in plan.script.source.assignments:
        if assignment.is_provided and assignment.name in command.undefined:
            why = (
                f"-u {assignment.name}, which a script's PROVIDE may define before any object does"
            )
            yield ambiguous(why, assignment.name, is_confined=False)


def _members(plan: Plan) -> Iterator[Unknown]:
    dropped = {library.name for library in plan.libraries if library not in plan.needed}
    for member in (member for member in plan.members if member.wanted_by in dropped):
        why = f"{member.file.name}, which is extracted only for a library that is not needed"
        yield ambiguous(why, is_confined=False)
    # Some linkers apply these options only when they have read every object.
    diverted = {*plan.command.wrap, *(f"__wrap_{name}" for name in plan.command.wrap)}
    for member in (m for m in plan.members if m.wanted_by == "--defsym" or m.symbol in diverted):
        losers = plan.symbols[member.symbol or ""].losers
        if member.symbol in diverted and losers:
            why = f"--wrap to {member.symbol}, which both a member and another file define"
            yield ambiguous(why, is_confined=False)
        elif any(loser.is_in_output for loser in losers):
            why = f"--defsym to {member.symbol}, which both a member and another object define"
            yield ambiguous(why, is_confined=False)
    if plan.archives and plan.discarded:
        for target in (t for t in plan.symbols.values() if not t.definition.is_in_output):
            if any(loser.section in plan.discarded for loser in target.losers):
                why = f"{target.name}, whose discarded definition may extract a member"
                yield ambiguous(why, target.name)
    # Some linkers make such a symbol hidden, and the strictest visibility wins.
    if not (excluded := excluded_files(plan.command, plan.members)):
        return
    for target in plan.exports:
        if any(loser.file in excluded for loser in target.losers):
            why = f"{target.name}, of which --exclude-libs hides a definition that loses"
            yield ambiguous(why, target.name)


def _symbolic(plan: Plan, uses: Uses) -> Iterator[Unknown]:
    command = plan.command
    if command.output is Output.SHARED and command.symbolic != "none" and command.has_built_in_list:
        for target in _used(uses, lambda target: target.exported and target.preemptible):
            if command.symbolic == "all" or target.definition.type != STT.OBJECT:
                why = f"a use of {target.name}, which is both in a built-in list and symbolic"
                yield ambiguous(why, target.name)
    has_both = {("-Bsymbolic",), ("-Bsymbolic-functions",)} <= set(command.options)
    has_list = command.symbolic == "all" and command.dynamic_lists
    if command.output is not Output.SHARED or not (has_both or has_list):
        return
    for target in _used(uses, lambda target: target.exported and target.preemptible):
        if has_both:
            why = f"a use of {target.name} under -Bsymbolic and a later -Bsymbolic-functions"
            yield ambiguous(why, target.name)
        if has_list:
            why = f"a use of {target.name}, which is both in a dynamic list and symbolic"
            yield ambiguous(why, target.name)


def _imports(plan: Plan, uses: Uses) -> Iterator[Unknown]:
    listed = {name for library in plan.needed for name in library.image.needed}
    scripted = {assignment.name for assignment in plan.script.source.assignments}
    indirect = [x for x in plan.libraries if x.needed_name in listed and x not in plan.needed]
    addressed = (use for use in uses.examples if use.row.operand is Operand.SYMBOL)
    direct = {use.target for use in addressed if not use.is_writable}
    for target in dict.fromkeys(use.target for use in uses.examples):
        definition = target.definition
        is_open = definition.kind is Kind.UNDEFINED and target.weak_reference
        is_offered = is_open and any(target.name in library.exports for library in indirect)
        if is_offered and target in direct and not target.preemptible:
            # Any other use is zero or left to the loader. For this one, GNU ld makes a copy.
            why = f"a direct use of {target.name}, whose library is needed only by another library"
            yield ambiguous(why, target.name)
        if definition.kind is Kind.SHARED and definition.type not in (STT.FUNC, STT.GNU_IFUNC):
            # Some linkers still give a variable's aliases one address.
            for alias in plan.library(definition.file).aliases(definition):
                own = plan.symbols.get(alias.name)
                is_other = alias.name != target.name and alias.shndx != SHN.ABS
                is_taken = own and own.definition.file not in ("", definition.file)
                if is_other and (is_taken or alias.name in scripted):
                    why = f"a use of {target.name}, whose alias {alias.name} another file defines"
                    yield ambiguous(why, target.name, alias.name)
    if plan.command.output is not Output.SHARED:
        return
    for target in plan.symbols.values():
        if target.rule == "resolution.common-vs-library" and target.definition.bind == STB.WEAK:
            why = f"COMMON {target.name} in a library, beside another library's weak one"
            yield ambiguous(why, target.name)


def _kinds_of_use(plan: Plan, uses: Uses) -> Iterator[Unknown]:
    missing = list(uses.where(lambda use: is_missing(plan.command, use.target)))
    strongly_used = {
        u.target for u in missing if not u.is_weak and u.row.operand is not Operand.NONE
    }
    for target in (
        use.target for use in missing if use.is_weak and use.target not in strongly_used
    ):
        why = f"undefined {target.name}, whose value only weak references need"
        yield ambiguous(why, target.name)
    preemptible = [use for use in uses.examples if use.target.preemptible]
    called = {use.target for use in preemptible if use.row.operand is Operand.CALL}
    for use in (use for use in preemptible if use.is_at_run_time):
        target, definition, operand = use.target, use.target.definition, use.row.operand
        if operand is Operand.DTP_OFFSET and not definition.is_in_output:
            why = f"a local-dynamic access to {target.name}, which is not in its module"
            yield ambiguous(why, target.name)
        is_untyped = definition.kind is Kind.SHARED and definition.type == STT.NOTYPE
        is_direct = operand is Operand.SYMBOL and plan.command.is_program and not use.is_writable
        if is_untyped and is_direct and target in called:
            why = f"{target.name}, which has no type, and is both called and reached as data"
            yield ambiguous(why, target.name)


def ambiguous_uses(plan: Plan, uses: Uses) -> Iterator[Unknown]:
    """Uses in a valid link whose values differ between linkers."""
    command = plan.command
    sized = uses.where(lambda use: use.row.operand is Operand.SIZE)
    for target in dict.fromkeys(use.target for use in sized):
        own = target.definition
        if own.kind is Kind.COMMON and any(other.size > own.size for other in target.losers):
            # Some linkers make room for the library's code too, which will use this variable.
            why = f"the size of COMMON {target.name}, which is larger in another file"
            yield ambiguous(why, target.name)
    if plan.script.lays_out:
        for target in (t for t in plan.symbols.values() if t.definition.kind is Kind.COMMON):
            if any(loser.kind is Kind.SHARED for loser in target.losers):
                why = f"where a script puts COMMON {target.name}, which may be a copy"
                yield ambiguous(why, target.name, is_confined=False)
    lacks_bss = command.output is Output.SHARED and not any(s.name == ".bss" for s in plan.live)
    if lacks_bss and any(use.target.definition.anchor == "__bss_start" for use in uses.examples):
        yield ambiguous("__bss_start in a library that has no .bss", "__bss_start")


def optional_libraries(
    command: Command,
    mentions: Sequence[Mention],
    symbols: Mapping[str, ResolvedSymbol],
    needed: Collection[Library],
) -> tuple[Library, ...]:
    """The `--as-needed` libraries that a linker may either list or drop (library.as-needed).

    Such a library defines a name that an option asks for, that --wrap diverts, or that a later file
    defines too."""
    asked = {*command.wrap, *command.undefined, *command.require_defined}
    wanted = {want.name for mention in mentions for want in mention.library.undefined}

    def is_diverted(key: str, mention: Mention) -> bool:
        if key in asked or key not in symbols:
            return key in asked or (key in wanted and any(key in x.exports for x in needed))
        target = symbols[key]
        is_late = target.definition.is_in_output and target.definition.file not in mention.follows
        was_common = any(loser.kind is Kind.COMMON for loser in target.losers)
        return is_late and (bool(target.referrers) or was_common or key in wanted)

    dropped = (mention for mention in mentions if mention.library not in needed)
    found = (m.library for m in dropped if any(is_diverted(key, m) for key in m.library.exports))
    return tuple(dict.fromkeys(found))


def redefined_linker_symbols(
    command: Command, symbols: Mapping[str, ResolvedSymbol]
) -> Iterator[Unknown]:
    """If an object defines `_end` or its like, linkers variously keep it, replace it or refuse."""
    if command.output is Output.RELOCATABLE:
        return
    # Any program given to --just-symbols defines them. They matter only if used or exported.
    may_be_idle = command.is_program and not command.export_dynamic
    for target in filter(None, map(symbols.get, _RESERVED)):
        is_idle = may_be_idle and command.has("R", "just-symbols") and not target.referrers
        if target.definition.is_in_output and not (is_idle and target.is_constant):
            file, name = target.definition.file, target.name
            yield ambiguous(f"{file}'s own definition of {name}", name)
