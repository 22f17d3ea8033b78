"""Leaves a program's undefined weak names to the loader (rule resolution.weak-left-to-loader).

A newer library may define such a name. The plan demands only that it is zero if none does, so this
is the dialect's choice, and is possible only where every reference goes through the GOT or the PLT.
"""

from dataclasses import replace

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import STV
from linkmodel.link.emit.state import Link
from linkmodel.link.symbols import Kind, ResolvedSymbol


def leave_weak_names_open(link: Link) -> None:
    plan = link.plan
    if not plan.needed or plan.command.dynamic_undefined_weak is not None:
        return
    uses: dict[ResolvedSymbol, set[Operand]] = {
        target: set()
        for target in plan.symbols.values()
        if target.definition.kind is Kind.UNDEFINED
        and target.weak_reference
        and target.visibility == STV.DEFAULT
        and not target.preemptible
    }
    if not uses:
        return
    for section, relocation, target, _ in link.references:
        if target in uses and section.is_loaded:
            uses[target].add(plan.arch.relocations[relocation.type].operand)
    opened = {
        target: replace(target, preemptible=True)
        for target, operands in uses.items()
        if operands - {Operand.CALL} == {Operand.GOT_SLOT}
    }
    if opened and plan.dialect("undefined-weak") == "loader":
        link.references = [
            r._replace(target=opened[r.target]) if r.target in opened else r
            for r in link.references
        ]
