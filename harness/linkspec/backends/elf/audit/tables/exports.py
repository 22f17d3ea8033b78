"""Checks the definitions in the dynamic symbol table against the plan's exports.

An output may export more than it has to, but never a symbol that the link made local.
"""

from collections import defaultdict
from collections.abc import Generator
from itertools import chain

from linkmodel.formats.elf.abi import DT, ET, SHN, STB, STT, STV, VER_NDX_GLOBAL
from linkmodel.formats.elf.image import DynamicSymbol
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit import symbol_attributes as attributes
from linkspec.backends.elf.audit.symbol_attributes import (
    AT_THEIR_ADDRESS,
    IN_OBJECTS,
    INVISIBLE,
    Linked,
    versioned,
)
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Owned, Reason

_RULE, _HIDDEN = "export.attributes", "visibility.hidden-not-exported"
_LOCAL, _ABS = STB.LOCAL.value, SHN.ABS.value


def check_exports(linked: Linked) -> Generator[Fault | Reason | Owned, None, list[DynamicSymbol]]:
    """Returns the definitions that it could not check, such as the linker-defined ones."""
    plan, image, layout = linked.plan, linked.image, linked.layout
    left: list[DynamicSymbol] = []
    exported: dict[str, list[DynamicSymbol]] = defaultdict(list)
    for symbol in image.symbols:
        if symbol.shndx and symbol.bind != _LOCAL:
            (exported[symbol.name] if _is_export(plan, symbol) else left).append(symbol)

    unplaced = 0
    concerned = exported.keys() | {target.name for target in plan.exports}
    for name in filter(concerned.__contains__, linked.globals_by_name):
        spare, namesakes = exported.pop(name, []), linked.globals_by_name[name]
        if len(spare) == len(namesakes) == 1 and _is_plain(linked, namesakes[0], spare[0]):
            continue
        for target in (t for t in namesakes if t.exported and t.definition.kind is not Kind.SHARED):
            export = _remove_match(spare, target, namesakes)
            if export is None:
                shown = versioned(name, target.version, target.hidden_version)
                fault = Fault("export.defined", "missing", f"{shown} is not exported")
                yield fault.exempt("symver-replaces-name", _has_versioned_alias(target, namesakes))
            elif target.definition.kind in IN_OBJECTS:
                faults = list(_check_export(linked, target, export))
                yield from faults
                unplaced += layout.address_of(target) is None
                if not (faults or _is_confirmed(linked, target, export)):
                    left.append(export)
            else:
                left.append(export)
        for symbol in spare:
            faults = list(_check_spare(linked, symbol, namesakes))
            yield from faults
            if not (faults or any(_is_confirmed(linked, target, symbol) for target in namesakes)):
                left.append(symbol)
    yield from _check_file_locals(plan, exported)
    if unplaced:
        message = (
            f"the addresses of {unplaced} exports are unchecked: their sections were not found"
        )
        yield Reason(Code.UNCHECKED_TABLE, message, ".dynsym")
    return [*left, *chain.from_iterable(exported.values())]


def _is_confirmed(linked: Linked, target: ResolvedSymbol, symbol: DynamicSymbol) -> bool:
    """Whether the entry's value and type were really compared with those of a known definition."""
    own = target.definition
    if own.kind not in IN_OBJECTS:
        return False
    if (own.type, symbol.type) == (STT.GNU_IFUNC, STT.FUNC):
        return True
    is_plain = symbol.type in (own.type, STT.COMMON, *AT_THEIR_ADDRESS)
    return is_plain and linked.value_of(target) == symbol.value


def _is_export(plan: Plan, symbol: DynamicSymbol) -> bool:
    """Whether a defined, non-local entry is treated as an export.

    glibc ignores an entry with hidden visibility, but musl binds to it. So such an entry does not
    count as a required export, but it does count as exposing a symbol that should be local."""
    if symbol.visibility not in INVISIBLE:
        return True
    target = plan.symbols.get(symbol.name)
    return bool(target and target.is_local)


def _is_plain(linked: Linked, target: ResolvedSymbol, symbol: DynamicSymbol) -> bool:
    """The fast path: whether the entry matches the plan exactly, and so needs no more checks."""
    own = target.definition
    return (
        target.exported
        and (symbol.value, symbol.size) == linked.plain_globals.get(target)
        and (symbol.bind, symbol.type, symbol.visibility) == (own.bind, own.type, target.visibility)
        and _version(symbol) == (target.version, target.hidden_version)
        and symbol.versym >= VER_NDX_GLOBAL
        and symbol.shndx != _ABS
    )


def _version(symbol: DynamicSymbol) -> tuple[str | None, bool]:
    return symbol.version, symbol.is_hidden_version


def _has_versioned_alias(target: ResolvedSymbol, namesakes: list[ResolvedSymbol]) -> bool:
    """Whether a versioned symbol has the same name and address, as after `.symver f, f@V`."""
    own = target.definition
    aliases = (t.definition for t in namesakes if t.definition.version and not own.version)
    return any((alias.section, alias.value) == (own.section, own.value) for alias in aliases)


def _remove_match(
    spare: list[DynamicSymbol], target: ResolvedSymbol, namesakes: list[ResolvedSymbol]
) -> DynamicSymbol | None:
    """Remove from `spare`, and return, the entry that stands for this export.

    That is the entry with the planned version, or else one whose version no export should have."""
    planned = {(t.version, t.hidden_version) for t in namesakes if t.exported}
    exact = (s for s in spare if _version(s) == (target.version, target.hidden_version))
    symbol = next(exact, None) or next((s for s in spare if _version(s) not in planned), None)
    if symbol:
        spare.remove(symbol)
    return symbol


def _check_export(linked: Linked, target: ResolvedSymbol, symbol: DynamicSymbol) -> Faults:
    plan, image, name = linked.plan, linked.image, target.name
    # Linkers differ on the hidden bit of `name@`, and loaders ignore it in the base version.
    is_base = target.definition.has_base_version and symbol.version is None
    is_as_planned = is_base or _version(symbol) == (target.version, target.hidden_version)
    if target.exported and not is_as_planned:
        found = versioned(name, *_version(symbol))
        wanted = versioned(name, target.version, target.hidden_version)
        if found == wanted:
            found += ", with the hidden bit in its version index,"
        yield Fault("version.script", "version", f"{found} is exported, and should be {wanted}")
    if DT.VERSYM in image.tags and symbol.versym < VER_NDX_GLOBAL and not plan.command.is_program:
        message = f"the export {name} has version index 0, which makes it local to a later link"
        yield Fault("version.script", "index", message)
    value, size = linked.value_of(target), linked.size_of(target)
    yield from attributes.compare(_RULE, f"the export {name}", target, symbol, value, size)
    # A program's definitions are never preempted, so their visibility makes no difference.
    if symbol.visibility != target.visibility and not plan.command.is_program:
        found, wanted = STV(symbol.visibility).name, STV(target.visibility).name
        yield Fault(_RULE, "visibility", f"the export {name} has visibility {found}, not {wanted}")
    is_absolute = target.definition.kind is Kind.ABSOLUTE
    if image.header.type == ET.DYN and is_absolute != (symbol.shndx == SHN.ABS):
        does = "moves with the load base" if is_absolute else "does not move with the load base"
        yield Fault(_RULE, "absolute", f"the export {name} {does}")
    if target.definition.type == STT.GNU_IFUNC and symbol.type == STT.FUNC:
        yield from _check_ifunc_stub(linked, target, symbol)


def _check_ifunc_stub(linked: Linked, target: ResolvedSymbol, symbol: DynamicSymbol) -> Faults:
    """Check that an IFUNC exported as STT_FUNC is a PLT entry whose slot its resolver fills."""
    plan, layout = linked.plan, linked.layout
    slot, resolver = layout.stub_slot(symbol.value), layout.address_of(target)
    if not any(
        r.type == plan.arch.dynamic.irelative
        and resolver in (None, r.addend % 256**plan.arch.word_size)
        for r in linked.relocations_at(slot)
    ):
        message = f"the IFUNC {target.name} is exported as a plain function at {symbol.value:#x}"
        yield Fault("relocation.ifunc", "export", f"{message}, which does not lead to its choice")


def _check_spare(linked: Linked, symbol: DynamicSymbol, namesakes: list[ResolvedSymbol]) -> Faults:
    """Check an export that the plan does not require."""
    shown = versioned(symbol.name, *_version(symbol))
    own = [t for t in namesakes if t.definition.kind in IN_OBJECTS]
    same = [t for t in own if (t.version, t.hidden_version) == _version(symbol)]
    at_value = [t for t in own if linked.value_of(t) in (symbol.value, None)]
    target = next((t for t in (*same, *at_value, *own) if not t.exported), None)
    if target is None:
        if own and not same:
            yield Fault("version.script", "extra", f"{shown} is exported, but nothing defines it")
        elif same:  # A loader takes whichever of the two entries it comes to first.
            yield from _check_export(linked, same[0], symbol)
    elif not target.is_local:
        yield from _check_export(linked, target, symbol)
    elif target.visibility in INVISIBLE:
        yield Fault(_HIDDEN, "hidden", f"{shown} is hidden, yet exported")
    else:
        rule = "version.script" if linked.plan.command.version_scripts else _HIDDEN
        yield Fault(rule, "local", f"{shown} is exported, though the link makes it local")


def _check_file_locals(plan: Plan, unplanned: dict[str, list[DynamicSymbol]]) -> Faults:
    """Report exported names that are local to an object.

    Most names that the plan lacks are harmless: linker-defined symbols, or aliases of a copy."""
    names = unplanned.keys() - {version.name for version in plan.versions}
    names = {name for name in names if not attributes.is_linkers_name(plan, name)}
    names = {name for name in names if not any(name in lib.exports for lib in plan.libraries)}
    if not names:
        return
    for file in plan.objects:
        for symbol in (s for s in file.symbols if s.bind == STB.LOCAL and s.name in names):
            message = f"{symbol.name} is local to {file.name}, yet exported"
            yield Fault(_HIDDEN, "local", message)
