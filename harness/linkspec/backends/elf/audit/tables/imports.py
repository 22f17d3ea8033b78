"""Checks what the output needs from the loader: DT_NEEDED, and each import's binding and
version."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from linkmodel.formats.elf.abi import PF, PT, STB, STT, STV, VERSYM_HIDDEN
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.formats.elf.tables import NONE, wrapped
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import bounded_section
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.symbol_attributes import (
    LOOKED_UP,
    Linked,
    is_linkers_name,
    versioned,
)
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_CALLED = (STT.NOTYPE.value, STT.OBJECT.value, STT.FUNC.value, STT.GNU_IFUNC.value)
_TLS = STT.TLS.value
_VALID, _WEAK = "relocation.dynamic-is-valid", "import.weak-stays-weak"

_Targets = Callable[[], set[ResolvedSymbol]]


def check_imports(linked: Linked) -> Faults:
    plan, image, layout = linked.plan, linked.image, linked.layout
    if not image.symbols:
        return
    used_strongly = cache(partial(_used_strongly, plan))
    for index, symbol in enumerate(image.symbols):
        target = _imported(plan, symbol) if index else None
        if target is None:
            continue
        if symbol.is_defined:
            yield from _check_definition(plan, target, symbol)
        elif symbol.type == _TLS:
            yield from _check_thread_local(target, symbol)
        elif symbol.value and symbol.type not in _CALLED:
            message = f"the import {symbol.name} has the type {symbol.type}, so no look-up finds"
            yield Fault("relocation.one-address", "type", f"{message} its PLT entry")
        elif symbol.value and target not in layout.symbols:
            yield from _check_value(linked, index)
        if index not in linked.used_symbols:
            continue
        if target.definition.kind is Kind.SHARED:
            yield from _check_version(linked, target, symbol)
        if not symbol.is_defined:
            yield from _check_binding(plan, target, symbol, used_strongly)


def is_explained_import(plan: Plan, symbol: DynamicSymbol, is_used: bool) -> bool:
    """Whether the link gives a reason for this undefined symbol, with the version that it has."""
    target = _imported(plan, symbol)
    if symbol.value and symbol.is_hidden_version:
        return False  # A look-up that asks for no version would pass over its PLT entry.
    if target:
        is_shared = target.definition.kind is Kind.SHARED
        has_version = is_shared or symbol.version in (None, target.version)
        return has_version and (is_used or symbol.bind in LOOKED_UP)
    if symbol.value or symbol.type == _TLS:
        return False
    # A linker may leave a usually linker-defined symbol undefined. Some linkers also list symbols
    # that only a library or an option mentions.
    return is_linkers_name(plan, symbol.name) or (not is_used and _is_mentioned(plan, symbol.name))


def _is_mentioned(plan: Plan, name: str) -> bool:
    wrapped = plan.command.wrap
    renamed = (f"{prefix}{each}" for each in wrapped for prefix in ("__real_", "__wrap_"))
    asked = (*plan.command.undefined, *wrapped, *renamed)
    in_libraries = (name in each.exports or name in each.mentioned for each in plan.libraries)
    return name in plan.symbols or name in asked or any(in_libraries)


def _imported(plan: Plan, symbol: DynamicSymbol) -> ResolvedSymbol | None:
    if symbol.is_defined and symbol.bind == STB.LOCAL:  # A local symbol of the same name.
        return None
    target = plan.symbols.get(f"{symbol.name}@{symbol.version}") or plan.symbols.get(symbol.name)
    return target if target and not target.definition.is_in_output else None


def _check_definition(plan: Plan, target: ResolvedSymbol, symbol: DynamicSymbol) -> Faults:
    """Report a definition that no object provides, unless it is a copy or linker-defined."""
    is_copy = plan.command.is_program and target.definition.kind is Kind.SHARED
    is_made = is_linkers_name(plan, symbol.name) or bounded_section(symbol.name)
    if not (is_copy or is_made):
        message = f"{symbol.name} is exported, though no object of the link defines it"
        yield Fault("export.attributes", "invented", message)


def _check_thread_local(target: ResolvedSymbol, symbol: DynamicSymbol) -> Faults:
    """Report an import that is wrongly STT_TLS.

    glibc skips a symbol whose value is zero as undefined, except if it has this type."""
    if target.definition.type != STT.TLS:
        message = f"the import {symbol.name} is thread-local, though its definition is not"
        yield Fault(_VALID, "import-type", message)


def _check_value(linked: Linked, index: int) -> Faults:
    """Check that an import's non-zero value is its canonical PLT entry.

    The loader uses that value as the function's address in every module."""
    image, layout = linked.image, linked.layout
    name, address = image.symbols[index].name, image.symbols[index].value
    slot, load = layout.stub_slot(address), image.load_at(address)
    if any(patch.symbol == index for patch in linked.relocations_at(slot)):
        return
    distances = wrapped([address]) - layout.starts
    is_input = (
        layout.is_placed & (distances >= 0) & (distances < layout.inputs.sections.size)
    ).any()
    if slot is None and load and load.flags & PF.X and not is_input:
        message = f"the address of the import {name} is unchecked: its code cannot be read"
        yield Reason(Code.UNCHECKED_TABLE, message, name)
    else:
        message = f"the import {name} has the address {address:#x}, which is not its PLT entry"
        yield Fault("relocation.one-address", "import", message)


def _check_version(linked: Linked, target: ResolvedSymbol, symbol: DynamicSymbol) -> Faults:
    image, library = linked.image, linked.plan.library(target.definition.file)
    record = image.versions.get(symbol.versym & ~VERSYM_HIDDEN)
    if library.needed_name not in image.needed:
        return  # Nothing can be demanded of a library that is not listed.
    if symbol.version != target.version:
        found, wanted = (versioned(symbol.name, v, True) for v in (symbol.version, target.version))
        yield Fault("version.import", "name", f"{found} is imported, and should be {wanted}")
    elif record and record.library != library.needed_name:
        whom = record.library or "the output itself"
        message = f"{symbol.name}@{record.name} is demanded of {whom}, not of {library.needed_name}"
        defaults = (d for d in target.losers if d.kind is Kind.SHARED and not d.hidden_version)
        twins = (d.file for d in defaults if d.version == record.name)
        has_it = record.library in {linked.plan.library(twin).needed_name for twin in twins}
        fault = Fault("version.import", "library", message)
        yield fault.exempt("version-of-later-library", has_it and record.library in image.needed)


def _check_binding(
    plan: Plan, target: ResolvedSymbol, symbol: DynamicSymbol, used_strongly: _Targets
) -> Faults:
    if symbol.bind == STB.LOCAL:
        yield Fault(_WEAK, "local", f"the import {symbol.name} is local, so it is never looked up")
    elif symbol.bind not in LOOKED_UP:
        yield Fault(_WEAK, "unknown", f"the import {symbol.name} has the binding {symbol.bind}")
    elif symbol.visibility != STV.DEFAULT and target.visibility == STV.DEFAULT:
        message = f"the import {symbol.name} is {STV(symbol.visibility).name}"
        yield Fault(_VALID, "visibility", f"{message}, so no other module may define it")
    elif (symbol.bind == STB.WEAK) != target.weak_reference:
        yield _wrong_strength(plan, target, symbol, used_strongly)


def _wrong_strength(
    plan: Plan, target: ResolvedSymbol, symbol: DynamicSymbol, used_strongly: _Targets
) -> Fault:
    if target.weak_reference:
        message = f"{symbol.name} is imported strongly, though every reference to it is weak"
    else:
        message = f"{symbol.name} is imported weakly, though a reference to it is strong"
    fault = Fault(_WEAK, str(target.weak_reference), message)
    if target.weak_reference and target.name in plan.command.undefined:
        return fault.exempt("undefined-option-is-strong")
    may_be_collected = plan.command.gc_sections and not target.weak_reference
    if may_be_collected and target not in used_strongly():
        return fault.exempt("collected-reference-ignored")
    return fault.exempt("versioned-import-strength", when=symbol.version)


def _used_strongly(plan: Plan) -> set[ResolvedSymbol]:
    """Return the symbols to which a live, loaded section has a reference that is not weak."""
    inputs, targets = plan.inputs, plan.target_columns
    symbols = inputs.sites.symbol[(plan.is_live & inputs.is_loaded)[inputs.sites.section]]
    names = np.unique(targets.name[symbols[inputs.symbols.bind[symbols] != STB.WEAK]])
    return {targets.names[name] for name in names.tolist() if name != NONE}


def check_needed(plan: Plan, image: Image) -> Faults:
    if image.segment(PT.DYNAMIC) is None:
        return
    wanted = list(dict.fromkeys(library.needed_name for library in plan.needed))
    found = list(image.needed)
    given = {library.needed_name for library in plan.libraries}
    lists, should = (" ".join(names) or "nothing" for names in (found, wanted))
    details = f"lists   {lists}", f"should  {should}"
    missing = [name for name in wanted if name not in found]
    free = {library.needed_name for library in plan.optional}
    extra = [name for name in found if name not in wanted and name not in free]
    for name in missing:
        yield Fault("library.needed", "missing", f"DT_NEEDED lacks {name}", details)
    for name in extra:
        if name in given:
            message = f"DT_NEEDED lists {name}, which is --as-needed and meets no reference"
            yield Fault("library.as-needed", "extra", message, details)
        else:
            message = f"DT_NEEDED lists {name}, which is not the name of a library of the link"
            yield Fault("library.needed", "missing", message, details)
    if [name for name in found if name in wanted] != [name for name in wanted if name in found]:
        message = "DT_NEEDED is out of order, or repeats itself"
        yield Fault("library.needed", "order", message, details)
