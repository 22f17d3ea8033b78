"""Witnesses about the output's symbol tables."""

from collections.abc import Iterator

from linkmodel.formats.elf.abi import STB, STT, STV
from linkmodel.link.options.command import Output
from linkmodel.link.resolve.linker_defined import bounded_section
from linkmodel.link.script_plan import SYMBOL_RULES
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.symbol_attributes import IN_OBJECTS, INVISIBLE, versioned
from linkspec.report.witness.kinds import NONE, Claims, FileWitness, Query, one_of, other_than
from linkspec.report.witness.scope import Scope

DYNAMIC, STATIC = ".dynsym", ".symtab"
_ALSO_RIGHT = {"IFUNC": ["FUNC"], "COMMON": ["OBJECT"], "UNIQUE": ["GLOBAL"], "NOTYPE": []}


def symbol_witnesses(scope: Scope) -> Iterator[FileWitness]:
    tables = (
        (_exports, ("export.", "version.", "visibility.", "relocation.ifunc")),
        (_imports, ("import.", "version.", "export.")),
        (_copies, ("relocation.copy", "relocation.one-address")),
        (_listed, ("table.symbols", "resolution.", "visibility.", "script.")),
        (_made, ("resolution.linker-made", "layout.start-stop")),
    )
    is_partial = scope.plan.command.output is Output.RELOCATABLE
    for target in scope.symbols:
        for claims, rules in ((_kept, ("",)),) if is_partial else tables:
            for says, test in claims(scope, target):
                yield FileWitness(says, test, rules, (target.name,))


def readelf_word(value: int, names: type[STB | STT | STV]) -> str:
    return names(value).name.removeprefix("GNU_")


def imported_as(scope: Scope, target: ResolvedSymbol) -> list[Query]:
    """The ways in which the output may import the symbol. A copy relocation may use any alias."""
    own, names = target.definition, [versioned(target.name, target.version, is_hidden=True)]
    if own.kind is Kind.SHARED and scope.plan.command.is_program and own.type == STT.OBJECT:
        aliases = scope.plan.library(own.file).aliases(own)
        names += (versioned(alias.name, alias.version, is_hidden=True) for alias in aliases)
    return [Query("show", Query("imported", name)) for name in dict.fromkeys(names)]


def _attributes(scope: Scope, target: ResolvedSymbol, table: str, name: str) -> Claims:
    own, what = target.definition, f"in {table}, {name}"

    def field(which: str, *allowed: str | Query) -> Query:
        return one_of(Query("defined", table, name, which), *allowed)

    if target.rule not in ("resolution.defsym", *SYMBOL_RULES):
        kind = readelf_word(own.type, STT)
        yield f"{what} should have type {kind}", field("type", kind, *_ALSO_RIGHT.get(kind, ()))
        may_shrink = own.section and own.section.may_shrink
        if own.kind is Kind.COMMON:
            size = Query("at_least", Query("defined", table, name, "size"), own.size)
            yield f"{what} should have {own.size} bytes or more", one_of(size, "enough")
        elif own.size and own.type != STT.GNU_IFUNC and not may_shrink:
            yield f"{what} should have size {own.size}", field("size", str(own.size))
    bind = readelf_word(own.bind, STB)
    others = [*_ALSO_RIGHT.get(bind, ()), *(["LOCAL"] if table == STATIC else [])]
    yield f"{what} should have binding {bind}", field("bind", bind, *others)
    if own.kind is Kind.ABSOLUTE:
        yield f"{what} should be {own.value:#x}", field("value", Query("hex", own.value))
        yield f"{what} should be absolute", field("section", "ABS")
    elif own.section and own.type != STT.GNU_IFUNC and (home := scope.home(target)):
        yield (
            f"{what} should be at its definition in {own.file}",
            field("value", Query("hex", home)),
        )
        is_relative = other_than(Query("defined", table, name, "section"), "ABS")
        yield f"{what} should not be absolute", is_relative


def _exports(scope: Scope, target: ResolvedSymbol) -> Claims:
    own, name = target.definition, versioned(target.name, target.version, target.hidden_version)
    command = scope.plan.command
    namesakes = [each for each in scope.plan.symbols.values() if each.name == target.name]
    if target.exported and own.kind in IN_OBJECTS:
        yield f"{name} should be exported", one_of(Query("defined", DYNAMIC, name, "name"), name)
        yield from _attributes(scope, target, DYNAMIC, name)
        if not command.is_program:
            word = readelf_word(target.visibility, STV)
            visibility = Query("defined", DYNAMIC, name, "visibility")
            yield f"the export {name} should have visibility {word}", one_of(visibility, word)
        if own.type == STT.GNU_IFUNC and (home := scope.home(target)):
            called = Query("show", Query("called", Query("export", name)))
            chosen = Query("show", Query("chosen_by", home))
            yield f"the export {name} should lead to its resolver's choice", one_of(called, chosen)
    may_be_copied = command.is_program and own.kind is Kind.SHARED
    if target.is_local or not (own.is_in_output or may_be_copied):
        only = name if any(each.exported for each in namesakes) else f"{target.name}@*"
        listed = Query("defined", DYNAMIC, only, "name")
        yield f"{name} should not be exported", one_of(listed, NONE)


def _imports(scope: Scope, target: ResolvedSymbol) -> Claims:
    if target.definition.is_in_output:
        return
    name = versioned(target.name, target.version, is_hidden=True)
    bind = "WEAK" if target.weak_reference else "GLOBAL"
    found = Query("undefined", DYNAMIC, name, "bind")
    yield f"the import {name} should have binding {bind}", one_of(found, bind, NONE)
    if target.version and target.definition.kind is Kind.SHARED:
        library = scope.plan.library(target.definition.file).needed_name
        found = Query("version_source", name)
        yield f"the version of {name} should be required from {library}", one_of(found, library)


def _copies(scope: Scope, target: ResolvedSymbol) -> Claims:
    plan, own = scope.plan, target.definition
    if own.kind is not Kind.SHARED or not plan.command.is_program:
        return
    name = versioned(target.name, target.version, is_hidden=True)
    found = Query("show", Query("addressed", Query("export", name)))
    says = f"{name} may be defined only as a copy of its definition in {own.file}"
    yield says, one_of(found, *imported_as(scope, target), NONE)
    if target in plan.canonical:
        for query in ("undefined", "defined"):
            test = other_than(Query(query, DYNAMIC, name, "type"), "IFUNC")
            yield f"no {query} symbol for the PLT entry of {name} should be an IFUNC", test
    if is_copied := target in plan.copied:
        size = Query("at_least", Query("defined", DYNAMIC, name, "size"), own.size)
        yield f"the copy of {name} should have {own.size} bytes", one_of(size, "enough")
    aliases = plan.library(own.file).aliases(own)
    for other in dict.fromkeys(plan.library(own.file).exports.values()):
        spelled = versioned(other.name, other.version, is_hidden=True)
        if spelled != name and scope.names(other.name):
            is_there = Query("share_address", spelled, name)
            if other not in aliases:  # This also holds for a copy that was not needed.
                yield f"{spelled} should not be at the copy of {name}", one_of(is_there, "no")
            elif is_copied:
                yield f"{spelled} should be exported at the copy of {name}", one_of(is_there, "yes")


def _listed(scope: Scope, target: ResolvedSymbol) -> Claims:
    own, name = target.definition, target.name
    if not scope.is_only_symbol(target):
        return
    if own.kind in IN_OBJECTS:
        if target.visibility in INVISIBLE:
            found = Query("defined", STATIC, name, "scope")
            yield f"in .symtab, {name} should be local or hidden", one_of(found, "local", NONE)
        if scope.plan.command.icf == "none" or not own.section:  # Folding may drop the symbol.
            yield from _attributes(scope, target, STATIC, name)
    if own.kind is Kind.UNDEFINED:
        found = Query("defined", STATIC, name, "scope")
        yield f"nothing should define {name}", one_of(found, NONE, "local")
    if own.kind is Kind.COMMON:
        found = Query("remainder", Query("at", name, 0), own.align)
        yield f"{name} should lie at a multiple of {own.align}", one_of(found, 0)
        for file, address in scope.losers(target):
            test = other_than(Query("hex", Query("at", name, 0)), Query("hex", address))
            yield f"{name} should be the COMMON variable, and not that of {file}", test


def _made(scope: Scope, target: ResolvedSymbol) -> Claims:
    if target.definition.kind is not Kind.LINKER or not (home := scope.home(target)):
        return
    name = target.name
    yield f"{name} should lie in the image", one_of(Query("position", home), "in the image")
    for section in (s for s in scope.plan.live if s.name == bounded_section(name)):
        is_start = name.startswith("__start_")
        if edge := scope.address(section, 0 if is_start else section.size):
            order = Query("order", *((home, edge) if is_start else (edge, home)))
            yield f"{name} should enclose {section}", one_of(order, "in order")


def _kept(scope: Scope, target: ResolvedSymbol) -> Claims:
    """What the output of `-r` must preserve of a symbol."""
    own = target.definition
    if own.kind is Kind.UNDEFINED:
        name, query = versioned(target.name, target.version, is_hidden=True), "undefined"
        bind = "WEAK" if target.weak_reference else "GLOBAL"
        found = Query(query, STATIC, name, "bind")
        yield f"the reference to {name} should have binding {bind}", one_of(found, bind, NONE)
        found = Query("defined", STATIC, name, "scope")
        yield f"{name} should stay undefined", one_of(found, NONE, "local")
    else:
        name, query = versioned(target.name, own.version, own.hidden_version), "defined"
        bind = readelf_word(own.bind, STB)
        found = Query(query, STATIC, name, "bind")
        says = f"{name} should stay a definition with binding {bind}"
        yield says, one_of(found, bind, *_ALSO_RIGHT.get(bind, ()))
        if own.kind is Kind.COMMON and not scope.plan.command.define_common:
            found = Query(query, STATIC, name, "section")
            yield f"{name} should stay COMMON", one_of(found, "COM", "LARGE_COM")
            align = Query("at_least", Query("at", name, 0), own.align)
            yield f"{name} should keep its alignment of {own.align}", one_of(align, "enough")
        yield from _attributes(scope, target, STATIC, name)
    word = readelf_word(target.visibility, STV)
    allowed = [word, "HIDDEN"] if target.visibility == STV.INTERNAL else [word]
    found = Query(query, STATIC, name, "visibility")
    yield f"{name} should keep its visibility, {word}", one_of(found, *allowed, NONE)
