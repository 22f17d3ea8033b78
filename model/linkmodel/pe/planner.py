"""Planning a PE link: read the inputs, select COMDATs, resolve symbols, and find what is live."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from linkmodel.formats.archive import is_archive
from linkmodel.link.errors import (
    ErrorKind,
    LinkError,
    LinkFailed,
    PermittedError,
    Unsupported,
    not_found,
    refusing_bad_files,
)
from linkmodel.pe.abi import DELAY_HELPER
from linkmodel.pe.coff import CoffFile, Section
from linkmodel.pe.collect import Collection, Found, collect
from linkmodel.pe.comdat import select
from linkmodel.pe.command import Command, Read
from linkmodel.pe.exports import Export
from linkmodel.pe.image import is_image
from linkmodel.pe.library import Import, Library, read_library
from linkmodel.pe.liveness import find_live
from linkmodel.pe.plan import Plan, Reference, UnwindEntry
from linkmodel.pe.read_coff import read_coff
from linkmodel.pe.resolve import Resolution
from linkmodel.pe.symbols import Definition, Kind, ResolvedSymbol, definition_of
from linkmodel.pe.x86_64 import UNWIND_ENTRY_SIZE, Origin

_SPECIAL_GROUPS = {
    ".tls": "thread-local storage",
    ".rsrc": "resources",
    ".idata": "import tables in an object",
    ".edata": "an export table in an object",
    ".reloc": "base relocations in an object",
}
_SPECIAL_NAMES = ("_tls_used", "_load_config_used")


@refusing_bad_files()
def make_plan(command: Command, read: Read) -> Plan:
    files = {given.name: _read_input(given.name, read) for given in command.inputs}
    inputs: list[Found] = [(files[given.name], given.is_whole) for given in command.inputs]
    for name, count in Counter(given.name for given in command.inputs).items():
        if count > 1 and isinstance(files[name], CoffFile):
            raise Unsupported(f"linkers differ on {name}, an object that is given twice")
    libraries = tuple(file for file in files.values() if isinstance(file, Library))
    for library in libraries:
        if library.members and not library.index:
            raise Unsupported(f"linkers differ on {library.name}, which has nothing in its index")
    found, missed = collect(command, inputs)
    _check_supported(found)
    return _plan(found, missed, libraries, {})


def _read_input(name: str, read: Read) -> CoffFile | Library:
    if (data := read(name)) is None:
        raise LinkFailed(not_found(f"there is no file {name}"))
    if is_image(data) or name.endswith(".def"):
        raise Unsupported(f"{name} as an input, which only GNU linkers take")
    return read_library(name, data) if is_archive(data) else read_coff(name, data)


def _check_supported(found: Collection) -> None:
    command = found.command
    for section in (section for file in found.objects for section in file.sections):
        if section.group in _SPECIAL_GROUPS:
            raise Unsupported(f"{_SPECIAL_GROUPS[section.group]} ({section})")
        types = (relocation.type for relocation in section.relocations if section.is_loaded)
        is_low = command.base is not None and command.base < 1 << 30
        if any(t.origin is Origin.ZERO and t.size == 4 and not is_low for t in types):
            raise Unsupported(f"a 32-bit address in {section}, with no /base that is low enough")
    if "__emutls_get_address" in found.undefined:
        raise Unsupported("thread-local storage, which gcc leaves to libgcc")
    for name in _SPECIAL_NAMES:
        if name in found.defined:
            raise Unsupported(f"{name}, for which the linker fills in a data directory")
    imports = [member for member in found.taken if isinstance(member, Import)]
    for dll in command.delayed:
        own = [imported for imported in imports if imported.dll.lower() == dll]
        if not own or any(imported.is_data for imported in own):
            what = "data" if own else "nothing"
            raise Unsupported(f"/delayload:{dll}, from which {what} is used")


def _plan(
    found: Collection,
    missed: set[str],
    libraries: tuple[Library, ...],
    choices: Mapping[str, str],
) -> Plan:
    command, selection = found.command, select(found.objects, choices)
    resolution = Resolution(found, selection, choices)
    symbols = resolution.symbols
    errors = ([] if command.allows_duplicates else selection.errors) + resolution.errors
    kept, unwind = {}, list[UnwindEntry]()
    for file in found.objects:
        for section in (s for s in file.sections if s.is_loaded and s not in selection.discarded):
            references = tuple(_references(file, section, symbols, selection.discarded))
            if any(reference.definition.kind is Kind.DROPPED for reference in references):
                message = f"{section} refers to a COMDAT section that is dropped"
                rule = "comdat.no-reference-to-dropped"
                errors.append(PermittedError(ErrorKind.DISCARDED, rule, message))
            if section.group == ".pdata":
                unwind += _unwind_entries(section, references)
            else:
                kept[section] = references
    exports, clashes = _exports(command)
    errors += clashes
    exported = (export.source for export in exports if not export.forward)
    helper = [DELAY_HELPER] if command.delayed else []
    roots = [name for name in (command.entry, *command.included, *exported, *helper) if name]
    live = find_live(command, symbols, roots, kept, unwind, selection.parents)
    used = {*roots, *(r.name for s, references in kept.items() if s in live for r in references)}
    for name, symbol in symbols.items():
        referrer = found.wanted.get(name, "a weak external")
        if symbol.definition.kind is Kind.UNDEFINED:
            message = f"undefined symbol {name}, for {referrer}"
            error = LinkError if name in used else PermittedError
            errors.append(error(ErrorKind.UNDEFINED, symbol.rule, message, name))
        elif name in missed:
            message = f"the library that has {name} comes before {referrer}, which wants it"
            rule = "archive.search-order"
            errors.append(PermittedError(ErrorKind.UNDEFINED, rule, message, name))
    return Plan(
        command,
        tuple(found.objects),
        tuple(found.taken.values()),
        libraries,
        symbols,
        exports,
        kept,
        tuple(unwind),
        selection.discarded,
        live,
        resolution.alternatives,
        partial(_plan, found, missed, libraries),
        tuple(error for error in errors if not isinstance(error, PermittedError)),
        tuple(error for error in errors if isinstance(error, PermittedError)),
    )


def _references(
    file: CoffFile,
    section: Section,
    symbols: Mapping[str, ResolvedSymbol],
    discarded: frozenset[Section],
) -> Iterator[Reference]:
    for relocation in sorted(section.relocations, key=lambda relocation: relocation.offset):
        symbol = file.symbols[relocation.symbol]
        if symbol.is_global:
            yield Reference(relocation, symbol.name, symbols[symbol.name].definition)
        # gcc's jump tables for inline functions do this.
        elif file.section_of(symbol) in discarded:
            yield Reference(relocation, symbol.name, Definition(Kind.DROPPED, file.name))
        elif symbol.is_defined:
            yield Reference(relocation, symbol.name, definition_of(file, symbol))
        else:
            raise Unsupported(f"{section} refers to {symbol.name}, which is local but undefined")


def _unwind_entries(section: Section, references: Sequence[Reference]) -> Iterator[UnwindEntry]:
    fields = [(r.relocation.offset, r.relocation.type.origin) for r in references]
    is_plain = fields == [(offset, Origin.IMAGE) for offset in range(0, section.size, 4)]
    in_sections = all(reference.definition.section for reference in references)
    if section.size % UNWIND_ENTRY_SIZE or not is_plain or not in_sections:
        raise Unsupported(f"{section} is not a plain table of functions")
    for at in range(0, len(references), 3):
        yield UnwindEntry(section, *references[at : at + 3])


def _exports(command: Command) -> tuple[tuple[Export, ...], list[LinkError]]:
    """The exports without repeats, and the errors for ordinals that are used twice.

    A request with an ordinal replaces an otherwise equal one without, such as that from
    dllexport."""
    numbered = {e._replace(ordinal=None) for e in command.exports if e.ordinal is not None}
    exports = tuple(export for export in dict.fromkeys(command.exports) if export not in numbered)
    for name, count in Counter(export.name for export in exports).items():
        if count > 1:
            raise Unsupported(f"linkers differ on {name}, which is exported in two ways")
    by_ordinal = defaultdict(list)
    for export in exports:
        by_ordinal[export.ordinal].append(export.name)
    errors = [
        LinkError(ErrorKind.DUPLICATE, "pe.export-ordinal", f"{' and '.join(names)} are both @{n}")
        for n, names in by_ordinal.items()
        if n is not None and names[1:]
    ]
    return exports, errors
