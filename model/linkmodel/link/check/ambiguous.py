"""Links that sound linkers carry out in different ways, and that no dialect choice covers.

The model names each as unsupported, so that no linker is blamed for reading it the other way.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import SHN, STB, STT, STV
from linkmodel.formats.elf.file import Section
from linkmodel.link.check.undefined import is_missing
from linkmodel.link.errors import Unsupported
from linkmodel.link.inputs.objects import global_symbols
from linkmodel.link.options.command import Output
from linkmodel.link.options.defsym import parse_defsym
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.exports import excluded_files
from linkmodel.link.resolve.uses import Use
from linkmodel.link.script.symbols import assignments
from linkmodel.link.symbols import Kind, ResolvedSymbol


def refuse_ambiguous_names(plan: Plan, uses: Collection[Use]) -> None:
    """Here it is open what a name stands for, and so even whether the link is sound."""
    targets = dict.fromkeys(use.target for use in uses)
    for why in chain(
        _wrapping(plan),
        _versions(plan, targets),
        _assignments(plan),
        _members(plan),
        _symbolic(plan, targets),
        _imports(plan, targets),
        _ways(plan, uses),
    ):
        raise Unsupported(why)


def _wrapping(plan: Plan) -> Iterator[str]:
    """--wrap is said to divert undefined references, and no more is said."""
    wrapped = {*plan.command.wrap, *(f"__real_{name}" for name in plan.command.wrap)}
    for file in plan.objects if wrapped else ():
        for symbol in global_symbols(file):
            name, at, _ = symbol.name.partition("@")
            if name not in wrapped:
                continue
            if name in plan.command.undefined:
                yield f"-u {name}, which --wrap may or may not divert"
            if at:
                yield f"--wrap of {name}, which has a version"
            if symbol.shndx == SHN.UNDEF and symbol.visibility != STV.DEFAULT:
                yield f"--wrap of a reference to {name} that has a visibility"
            if file.section_of(symbol) in plan.discarded:
                yield f"--wrap of {name}, which a dropped COMDAT group defines"


def _versions(plan: Plan, used: Collection[ResolvedSymbol]) -> Iterator[str]:
    wanted = {k: t for k, t in plan.symbols.items() if "@" in k and not t.definition.is_in_output}
    namesakes = Counter(target.name for target in plan.symbols.values() if wanted)
    for key, target in wanted.items():
        plain = plan.symbols.get(target.name)
        if plain and plain.definition.is_in_output:
            yield f"a reference to {key}, when an object defines {target.name} itself"
        is_unmet = target.definition.kind is Kind.UNDEFINED and target.weak_reference
        if is_unmet and namesakes[target.name] > 1:
            yield f"a weak reference to {key}, which nothing has, beside another to {target.name}"
    for target in used:
        # Whether a use goes through the loader depends on whether the name is exported.
        if target.preemptible and target.definition.is_in_output and not target.exported:
            yield f"a use of {target.name}, whose own version would make it local"


def _assignments(plan: Plan) -> Iterator[str]:
    command = plan.command
    for name, source, _ in map(parse_defsym, command.defsym):
        if source and plan.is_dynamic and plan.symbols[source].visibility == STV.PROTECTED:
            yield f"--defsym {name} to a protected symbol, whose visibility it may or may not take"
        if plan.symbols[name].definition.file in excluded_files(command, plan.members):
            yield f"--defsym {name} to a symbol of a member, which --exclude-libs may hide too"
        if name in command.undefined and plan.archives:
            yield f"-u {name} beside a --defsym of it, which may or may not take a member"
    for assignment in assignments(plan.script.source):
        if assignment.is_provided and assignment.name in command.undefined:
            yield f"-u {assignment.name}, which a script's PROVIDE may meet before any object does"


def _members(plan: Plan) -> Iterator[str]:
    dropped = {library.name for library in plan.libraries if library not in plan.needed}
    for member in (member for member in plan.members if member.wanted_by in dropped):
        yield f"{member.file.name}, which only a library wants that is itself not needed"
    # Some linkers apply these options only when they have read every object.
    diverted = {*plan.command.wrap, *(f"__wrap_{name}" for name in plan.command.wrap)}
    for member in (m for m in plan.members if m.wanted_by == "--defsym" or m.symbol in diverted):
        rivals = plan.symbols[member.symbol or ""].losers
        if member.symbol in diverted and rivals:
            yield f"--wrap to {member.symbol}, which both a member and another file define"
        elif any(rival.is_in_output for rival in rivals):
            yield f"--defsym to {member.symbol}, which both a member and another object define"
    for target in plan.symbols.values() if plan.archives and plan.discarded else ():
        is_dropped = any(loser.section in plan.discarded for loser in target.losers)
        if is_dropped and not target.definition.is_in_output:
            yield f"{target.name}, whose definition is dropped, and may then call for a member"
    # Some linkers make such a symbol hidden, and the strictest visibility wins.
    excluded = excluded_files(plan.command, plan.members)
    for target in plan.exports if excluded else ():
        if any(loser.file in excluded for loser in target.losers):
            yield f"{target.name}, of which --exclude-libs hides a definition that loses"


def _symbolic(plan: Plan, used: Collection[ResolvedSymbol]) -> Iterator[str]:
    command = plan.command
    has_both = {("-Bsymbolic",), ("-Bsymbolic-functions",)} <= set(command.options)
    for target in (t for t in used if t.exported and command.output is Output.SHARED):
        if has_both and target.preemptible:
            yield f"a use of {target.name} under -Bsymbolic and a later -Bsymbolic-functions"
        if command.symbolic == "all" and command.dynamic_lists and target.preemptible:
            yield f"a use of {target.name}, which is both in a dynamic list and symbolic"


def _imports(plan: Plan, used: Collection[ResolvedSymbol]) -> Iterator[str]:
    listed = {name for library in plan.needed for name in library.image.needed}
    scripted = {assignment.name for assignment in assignments(plan.script.source)}
    indirect = [x for x in plan.libraries if x.needed_name in listed and x not in plan.needed]
    for target in used:
        definition = target.definition
        is_open = definition.kind is Kind.UNDEFINED and target.weak_reference
        is_offered = is_open and any(target.name in library.exports for library in indirect)
        if is_offered and not target.preemptible:
            yield f"a use of {target.name}, from a library that only another library keeps"
        if definition.kind is Kind.SHARED and definition.type not in (STT.FUNC, STT.GNU_IFUNC):
            # Some linkers keep the names of one variable together, even so.
            for alias in plan.library(definition.file).aliases(definition):
                own = plan.symbols.get(alias.name)
                is_other = alias.name != target.name and alias.shndx != SHN.ABS
                is_taken = own and own.definition.file not in ("", definition.file)
                if is_other and (is_taken or alias.name in scripted):
                    yield f"a use of {target.name}, whose alias {alias.name} is another file's"
    for target in plan.symbols.values() if plan.command.output is Output.SHARED else ():
        if target.rule == "resolution.common-vs-library" and target.definition.bind == STB.WEAK:
            yield f"COMMON {target.name} in a library, beside another library's weak one"


def _ways(plan: Plan, uses: Collection[Use]) -> Iterator[str]:
    called = {use.target for use in uses if use.row.operand is Operand.CALL}
    firm = {use.target for use in uses if not use.is_weak and use.row.operand is not Operand.NONE}
    for target in (use.target for use in uses if use.is_weak and use.target not in firm):
        if is_missing(plan.command, target):
            yield f"undefined {target.name}, whose value only weak references need"
    for use in (use for use in uses if use.target.preemptible and use.is_at_run_time):
        target, definition, operand = use.target, use.target.definition, use.row.operand
        if operand is Operand.DTP_OFFSET and not definition.is_in_output:
            yield f"a local-dynamic access to {target.name}, which is not in its module"
        is_untyped = definition.kind is Kind.SHARED and definition.type == STT.NOTYPE
        is_direct = operand is Operand.SYMBOL and plan.command.is_program and not use.is_writable
        if is_untyped and is_direct and target in called:
            yield f"{target.name}, which has no type, and is both called and reached as data"


def refuse_ambiguous_uses(plan: Plan, uses: Collection[Use]) -> None:
    """The link is sound, but what it gives is open."""
    command = plan.command
    for target in dict.fromkeys(use.target for use in uses if use.row.operand is Operand.SIZE):
        own = target.definition
        if own.kind is Kind.COMMON and any(other.size > own.size for other in target.losers):
            # Some linkers make room for the library's code too, which will use this variable.
            raise Unsupported(f"the size of COMMON {target.name}, which another file has larger")
    for target in plan.symbols.values() if plan.script.lays_out else ():
        is_shared = any(loser.kind is Kind.SHARED for loser in target.losers)
        if target.definition.kind is Kind.COMMON and is_shared:
            raise Unsupported(f"where a script puts COMMON {target.name}, which may be a copy")
    lacks_bss = command.output is Output.SHARED and not any(s.name == ".bss" for s in plan.live)
    if lacks_bss and any(use.target.definition.anchor == "__bss_start" for use in uses):
        raise Unsupported("__bss_start in a library that has no .bss")
    if plan.script.replaces_default and command.entry is None and not _enters_at_text(plan):
        raise Unsupported("a script that has no ENTRY, and does not put _start first in .text")


def _enters_at_text(plan: Plan) -> bool:
    """Without its built-in script GNU ld starts at `.text`, and other linkers at `_start`."""
    if plan.entry is None:
        return True
    text = next((rule for rule in plan.script.homes.values() if rule.name == ".text"), None)
    members = plan.script.members(text) if text else (s for s in plan.live if s.is_code)
    first = next((m for m in members if isinstance(m, Section) and m.size), None)
    return first is plan.entry.definition.section and plan.entry.definition.value == 0
