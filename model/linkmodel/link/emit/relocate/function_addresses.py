"""Gives an address to the functions that need one before the loader can say what it is.

Pointers to one function must be equal. So where code has a function's address built in, a PLT entry
stands for that function everywhere, in other modules too (rule relocation.one-address).
"""

from linkmodel.arch.table import Effect, Operand
from linkmodel.formats.elf.abi import SHF
from linkmodel.link.emit.relocate.plt import Plt
from linkmodel.link.emit.relocate.words import needs_resolver
from linkmodel.link.emit.state import Link, Reference, key_of


def fix_function_addresses(link: Link, plt: Plt) -> None:
    plan = link.plan
    canonical = {key_of(target) for target in plan.canonical}
    for target in plan.symbols.values():
        if target.preemptible and key_of(target) in canonical and plt.serves_anyone:
            link.homes[target] = plt.entry(target)

    ifuncs = [
        target
        for targets in (*plan.targets.values(), plan.symbols.values())
        for target in targets
        if needs_resolver(link, target) and not link.is_dropped(target)
    ]
    known = set(ifuncs)
    fixed = [r.target for r in link.references if r.target in known and _builds_in(link, r)]
    if plan.command.is_program:
        # Libraries are relocated before the program is, when its resolvers cannot run yet.
        fixed += [target for target in ifuncs if target.exported]
    stubs = {link.definition_of(target): plt.stub(target, is_prepared=False) for target in fixed}
    for target in ifuncs:
        if stub := stubs.get(link.definition_of(target)):
            link.homes[target] = stub


def _builds_in(link: Link, reference: Reference) -> bool:
    """It needs the address at link time: the loader cannot put a resolver's result there."""
    section, relocation, _, _ = reference
    row = link.plan.arch.relocations[relocation.type]
    is_pointer = link.plan.arch.holds_address(row)
    is_patchable = is_pointer and section.flags & SHF.WRITE and relocation.addend == 0
    is_address = row.operand is Operand.SYMBOL and row.effect is not Effect.SUBTRACT
    return section.is_loaded and is_address and not is_patchable
