"""Checks the import libraries of Armv8-M's secure code.

Such a library is an object with no code. Its absolute symbols tell non-secure code where the secure
gateways are.
"""

import os

from linkmodel.formats.elf.abi import SHN, STB, STT
from linkmodel.formats.elf.file import Symbol
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.inputs.objects import read_object
from linkmodel.link.options.command import Command
from linkmodel.link.symbols import ResolvedSymbol
from linkspec.backends.elf.audit.effects.order import addresses_of, by_symbol_table
from linkspec.backends.elf.audit.effects.request import Request
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.tally import Faults


def check_kept_gateways(request: Request, recovery: Recovery) -> Faults:
    """Check that each secure gateway keeps the address that it has in `--in-implib`.

    Non-secure code that was linked against that import library has those addresses built in."""
    from linkmodel.link.secure_gateways import SECTION, imported_gateways

    plan, addresses = recovery.plan, addresses_of(recovery)
    if not plan.command.secure_gateways:
        return
    for old in imported_gateways(plan.command, request.value):
        target = plan.symbols.get(old.name)
        section = target.definition.section if target else None
        if target is None or section is None or section.name != SECTION:
            continue
        if section not in addresses:
            yield request.unchecked(f"the place of the veneer of {old.name} is not known")
        elif (address := addresses[section] + target.definition.value) != old.value:
            yield request.ignored(f"{old.name} has moved from {old.value:#x} to {address:#x}")


def check_import_library(request: Request, recovery: Recovery) -> Faults:
    """Check that the file of `--out-implib` lists each entry function's gateway, and nothing
    else."""
    from linkmodel.link.secure_gateways import PREFIX, imported_gateways

    plan, command, path = recovery.plan, recovery.plan.command, request.value
    if not (command.secure_gateways and plan.arch.state_bit):
        yield request.unchecked("it is not an import library of secure gateways")
        return
    if (data := _written_library(command, path)) is None:
        yield request.unchecked(f"{path} was not found as the linker wrote it")
        return
    try:
        library, symbols = read_object(path, data), imported_gateways(command, path)
    except (FormatError, LinkFailed):
        yield request.ignored(f"{path} is not a valid object")
        return
    if library.header.machine != plan.arch.machine:
        yield request.ignored(f"{path} is for another CPU")
    for each in library.sections:
        if each.is_loaded and each.size:
            yield request.ignored(f"{path} has the contents of {each.name}")

    names = (name.removeprefix(PREFIX) for name in plan.symbols if name.startswith(PREFIX))
    entries = {name: plan.symbols[name] for name in names if name in plan.symbols}
    addresses = by_symbol_table(recovery, addresses_of(recovery))
    for name, target in entries.items():
        section = target.definition.section
        if target.is_local:
            yield request.unchecked(f"linkers differ on whether they list {name}, which is local")
        elif section is None or section not in addresses:
            yield request.unchecked(f"the place of the gateway of {name} is not known")
        else:
            listed = [symbol for symbol in symbols if symbol.name == name]
            if fault := _fault_of_entry(listed, target, addresses[section]):
                yield request.ignored(f"in {path}, {name} {fault}")
    for symbol in (symbol for symbol in symbols if symbol.name not in entries):
        yield request.ignored(f"{path} lists {symbol.name}, which is no secure entry function")


def _written_library(command: Command, path: str) -> bytes | None:
    """Return None if the file is gone, or if it is also an input, whose old contents are kept."""
    inputs = (command.directory / name for name in command.requested("in-implib"))
    if os.path.normpath(command.directory / path) in map(os.path.normpath, inputs):
        return None
    try:
        return command.find(path)
    except (LinkFailed, Unsupported):
        return None


def _fault_of_entry(listed: list[Symbol], target: ResolvedSymbol, start: int) -> str | None:
    """`start` is the address of the section that holds the gateway."""
    if len(listed) != 1:
        return f"is listed {len(listed)} times" if listed else "is missing"
    symbol, address, size = listed[0], start + target.definition.value, target.definition.size
    if symbol.shndx != SHN.ABS or symbol.type != STT.FUNC or symbol.bind == STB.LOCAL:
        return "is no absolute, global function"
    if symbol.value != address:
        return f"is {symbol.value:#x}, not {address:#x}"
    return f"has the size {symbol.size}, not {size}" if symbol.size != size else None
