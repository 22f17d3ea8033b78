"""Links that sound linkers carry out in different ways, and that no dialect choice covers.

The model names each as unsupported, so that no linker is blamed for reading it the other way.
"""

from collections.abc import Collection, Iterator
from itertools import chain

from linkmodel.arch.table import Operand
from linkmodel.formats.abi import SHN, STB, STT, STV
from linkmodel.formats.elf import Section
from linkmodel.link.command import Output
from linkmodel.link.defsym import parse_defsym
from linkmodel.link.errors import Unsupported
from linkmodel.link.objects import global_symbols
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkmodel.link.uses import Use


def refuse_ambiguous_names(plan: Plan, uses: Collection[Use]) -> None:
    """Here it is open what a name stands for, and so even whether the link is sound."""
    for why in chain(_wrapping(plan), _versions(plan), _assignments(plan), _imports(plan, uses)):
        raise Unsupported(why)


def _wrapping(plan: Plan) -> Iterator[str]:
    """--wrap is said to divert undefined references, and no more is said."""
    wrapped = {*plan.command.wrap, *(f"__real_{name}" for name in plan.command.wrap)}
    for file in plan.objects if wrapped else ():
        for symbol in global_symbols(file):
            name, at, _ = symbol.name.partition("@")
            if name not in wrapped:
                continue
            if at:
                yield f"--wrap of {name}, which has a version"
            if symbol.shndx == SHN.UNDEF and symbol.visibility != STV.DEFAULT:
                yield f"--wrap of a reference to {name} that has a visibility"
            if file.section_of(symbol) in plan.discarded:
                yield f"--wrap of {name}, which a dropped COMDAT group defines"


def _versions(plan: Plan) -> Iterator[str]:
    for key, target in plan.symbols.items():
        if "@" in key and not target.definition.is_in_output:
            plain = plan.symbols.get(target.name)
            if plain and plain.definition.is_in_output:
                yield f"a reference to {key}, when an object defines {target.name} itself"


def _assignments(plan: Plan) -> Iterator[str]:
    for name, source, _ in map(parse_defsym, plan.command.defsym):
        if source and plan.is_dynamic and plan.symbols[source].visibility == STV.PROTECTED:
            yield f"--defsym {name} to a protected symbol, whose visibility it may or may not take"
        if name in plan.command.undefined and plan.archives:
            yield f"-u {name} beside a --defsym of it, which may or may not take a member"


def _imports(plan: Plan, uses: Collection[Use]) -> Iterator[str]:
    listed = {name for library in plan.needed for name in library.image.needed}
    indirect = [x for x in plan.libraries if x.needed_name in listed and x not in plan.needed]
    for use in uses:
        target, definition = use.target, use.target.definition
        is_elsewhere = not definition.is_in_output and target.preemptible
        if use.row.operand is Operand.DTP_OFFSET and use.is_at_run_time and is_elsewhere:
            yield f"a local-dynamic access to {target.name}, which is not in its module"
        is_open = definition.kind is Kind.UNDEFINED and target.weak_reference
        if is_open and any(target.name in x.offers for x in indirect):
            yield f"a use of {target.name}, from a library that only another library keeps"
    for target in plan.symbols.values() if plan.command.output is Output.SHARED else ():
        if target.rule == "resolution.common-vs-library" and target.definition.bind == STB.WEAK:
            yield f"COMMON {target.name} in a library, beside another library's weak one"
    for target in dict.fromkeys(u.target for u in uses if u.target.definition.kind is Kind.SHARED):
        definition = target.definition
        if definition.type in (STT.FUNC, STT.GNU_IFUNC):
            continue
        # Some linkers keep the names of one variable together, even so.
        for alias in plan.library(definition.file).aliases(definition):
            own = plan.symbols.get(alias.name)
            if own and own.definition.is_in_output and alias.shndx != SHN.ABS:
                yield f"a use of {target.name}, whose alias {alias.name} an object replaces"


def refuse_ambiguous_uses(plan: Plan, uses: Collection[Use]) -> None:
    command = plan.command
    for target in dict.fromkeys(use.target for use in uses if use.row.operand is Operand.SIZE):
        own = target.definition
        if own.kind is Kind.COMMON and any(other.size > own.size for other in target.losers):
            # Some linkers make room for the library's code too, which will use this variable.
            raise Unsupported(f"the size of COMMON {target.name}, which another file has larger")
    for target in dict.fromkeys(use.target for use in uses):
        definition, name = target.definition, target.name
        if target.preemptible and definition.is_in_output:
            # Whether a use goes through the loader depends on whether the name is exported.
            if not target.exported:
                raise Unsupported(f"a use of {name}, whose own version would make it local")
            if command.symbolic == "all" and command.dynamic_lists:
                raise Unsupported(f"a use of {name}, which is both in a dynamic list and symbolic")
        is_library_bound = definition.anchor == "__bss_start" and command.output is Output.SHARED
        if is_library_bound and not any(section.name == ".bss" for section in plan.live):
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
