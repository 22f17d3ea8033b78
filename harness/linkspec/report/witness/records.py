"""Witnesses about relocations that no loader sees: those that `-r` and `--emit-relocs` keep as
records, and those that the linker applies to unloaded sections.

A place is given as an output section and an address in it. So the same queries serve a relocatable
object, in which every section starts at zero, and a linked file.
"""

from collections.abc import Iterator

from linkmodel.arch.table import Base, Effect, Operand, RelocationType
from linkmodel.formats.elf.abi import STB, STT
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.elf.records import Relocation
from linkmodel.link.options.command import Output
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.report.witness.kinds import NONE, Claims, FileWitness, Query, one_of, other_than
from linkspec.report.witness.scope import Scope, merged_entry

_EMITTED = "table.emitted-relocations"
_RULES = ("partial.", _EMITTED, "table.unloaded")


def record_witnesses(scope: Scope) -> Iterator[FileWitness]:
    plan = scope.plan
    has_records = plan.command.output is Output.RELOCATABLE or scope.rule == _EMITTED
    if not (has_records or scope.rule.startswith(_RULES)):
        return
    for section in (each for each in plan.live if has_records or not each.is_loaded):
        for relocations, index in scope.relocations(section):
            relocation = relocations[index]
            row = plan.arch.relocations.get(relocation.type)
            place = scope.place(section, relocation.offset)
            if not (row and row.size and relocation.symbol and place):
                continue
            target = plan.targets[plan.live[section]][relocation.symbol]
            name = f"{section}{relocation.offset:+#x}"
            claims = _recorded if has_records else _applied
            for says, test in claims(scope, place, relocation, row, target):
                says = f"{name} ({row.name}) should {says}"
                yield FileWitness(says, test, _RULES, (name, target.name))
    if has_records:
        says = "each relocation record should lie inside the section that it is for"
        yield FileWitness(says, one_of(Query("misplaced_record"), NONE), (_EMITTED,))


def _recorded(
    scope: Scope, place: Query, relocation: Relocation, row: RelocationType, target: ResolvedSymbol
) -> Claims:
    plan, own = scope.plan, target.definition
    if own.section and own.section not in plan.live:
        return
    is_partial, has_addends = (
        plan.command.output is Output.RELOCATABLE,
        not plan.arch.implicit_addends,
    )
    found = Query("record_symbol", place, row.name)
    yield "have a record that names a symbol", other_than(found, NONE)
    if is_partial:
        yield "keep its type", one_of(Query("record_type", place, row.name), row.name)
    has_address = own.section and own.type != STT.GNU_IFUNC
    if own.bind != STB.LOCAL and (is_partial or not has_address):
        wanted = f"{target.name} {relocation.addend}" if has_addends else target.name
        yield f"have a record for {wanted}", one_of(found, wanted)
    elif has_address and has_addends:
        yield from _reaches(scope, Query("record_goal", place, row.name), relocation, target)
    elif has_address and is_partial and not row.immediate:  # The addend is in the field.
        addend = Query("stored", place, row.size, True)
        goal = Query("plus", Query("record_goal", place, row.name), addend)
        yield from _reaches(scope, goal, relocation, target)


def _applied(
    scope: Scope, place: Query, relocation: Relocation, row: RelocationType, target: ResolvedSymbol
) -> Claims:
    own, stored = target.definition, Query("stored", place, row.size, False)
    is_plain = (row.operand, row.base, row.effect) == (Operand.SYMBOL, Base.ZERO, Effect.SET)
    if not (is_plain and own.section and own.section in scope.plan.live):
        return
    if not own.section.is_loaded:
        yield from _reaches(
            scope, Query("in_section", own.section.name, stored), relocation, target
        )
    elif own.type != STT.GNU_IFUNC and scope.plan.command.icf == "none":
        yield from _reaches(scope, Query("at_address", stored), relocation, target)


def _reaches(scope: Scope, goal: Query, relocation: Relocation, target: ResolvedSymbol) -> Claims:
    """That `goal` is the place of the target plus the addend. In a mergeable section, any equal
    entry will do."""
    own, section = target.definition, target.definition.section
    assert isinstance(section, Section)
    beyond = 0 if own.type == STT.SECTION else relocation.addend
    offset = own.value + relocation.addend - beyond
    if is_mergeable(section):
        if wanted := "" if section.is_compressed else merged_entry(section, offset)[1]:
            found = Query("contents_of", Query("plus", goal, -beyond), wanted)
            yield f"refer to the bytes of {section}{offset:+#x}", one_of(found, wanted)
    elif home := scope.place(section, offset):
        right = Query("show_place", Query("plus", home, beyond))
        yield f"refer to {section}{offset + beyond:+#x}", one_of(Query("show_place", goal), right)
