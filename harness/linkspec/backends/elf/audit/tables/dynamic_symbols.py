"""Checks that there is a reason for each entry of the dynamic symbol table.

`exports` and `imports` check the entries that the plan predicts. A linker may also list the aliases
of copied variables, linker-defined symbols, the names of versions, and local symbols that its
relocations use. Any other entry is reported as unchecked.
"""

from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import suppress
from itertools import takewhile

import numpy as np

from linkmodel.formats.elf.abi import DT, ET, PT, SHN, STB, STT, STV
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.formats.elf.tables import Numbers, symbol_table
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import numbers
from linkmodel.link.inputs.library import Library
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import bounded_section, is_made_by_only_some
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.ownership import Freedom, checked, free, unchecked
from linkspec.backends.elf.audit.segments.tags import OPEN_OTHER_FILES
from linkspec.backends.elf.audit.symbol_attributes import (
    AT_THEIR_ADDRESS,
    LOOKED_UP,
    Linked,
    is_linkers_name,
    versioned,
)
from linkspec.backends.elf.audit.tables.exports import check_exports
from linkspec.backends.elf.audit.tables.hashes import check_hash_tables
from linkspec.backends.elf.audit.tables.imports import check_imports, is_explained_import
from linkspec.backends.elf.audit.tables.strings import own_strings
from linkspec.backends.elf.audit.tables.versions import check_versions, version_strings
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Owned, Reason

_RULE, _COPY = "structure.dynamic", "relocation.copy"
_UNEXPLAINED = "nothing in the link explains this dynamic symbol"
_LOCAL = STB.LOCAL.value
_STRING_TAGS = frozenset((DT.NEEDED, DT.SONAME, DT.RPATH, DT.RUNPATH, *OPEN_OTHER_FILES))
_TABLE_TAGS = (
    *(DT.STRTAB, DT.HASH, DT.GNU_HASH, DT.VERSYM, DT.VERDEF, DT.VERNEED),
    *(DT.RELA, DT.REL, DT.JMPREL, DT.RELR),
)

_Copies = dict[tuple[Library, int], set[int]]
"""The addresses of the copies of each variable, by its library and its address there."""


def check_dynamic_symbols(linked: Linked) -> Faults:
    """Check `.dynsym` with its hash tables, its version tables and its strings."""
    plan, image = linked.plan, linked.image
    if image.segment(PT.DYNAMIC) is None:
        return
    definitions = yield from check_exports(linked)
    yield from check_hash_tables(image)
    yield from check_imports(linked)
    symbols = _listed(image)
    yield from check_versions(plan, image, symbols)
    if not symbols:
        return

    address, size = image.tags[DT.SYMTAB], image.elf.sym.size
    stored = image.read(address, len(symbols) * size)
    yield checked(address, len(stored))
    if any(stored[:size]):
        # A relocation that has no symbol is applied with this one's value.
        yield Fault(_RULE, "null-symbol", "the first dynamic symbol is not all zeros")
    unexplained = yield from _check_definitions(linked, definitions)
    unexplained += yield from _check_others(linked, symbols)
    for index in unexplained:
        yield unchecked(_UNEXPLAINED, address + index * size, size)
    names = symbol_table(image.elf, stored)["name"].astype(np.int64)
    yield from _own_strings(image, names, unexplained)


def _listed(image: Image) -> Sequence[DynamicSymbol]:
    """Return the dynamic symbols, including any unused imports at the end of the table.

    If GNU ld has no symbol to hash, its DT_GNU_HASH does not reveal how many symbols there are. The
    table is then read up to the start of the next table."""
    symbols, tags = image.symbols, image.tags
    if not symbols or DT.HASH in tags:
        return symbols
    address = tags[DT.SYMTAB]
    end = min((tags[tag] for tag in _TABLE_TAGS if tags.get(tag, 0) > address), default=address)
    count = (end - address) // image.elf.sym.size
    if count > len(symbols):
        with suppress(FormatError):
            rest = image.read_symbols(count)[len(symbols) :]
            return (*symbols, *takewhile(lambda s: s.name and not s.shndx and not s.value, rest))
    return symbols


def _free_fields(image: Image, indices: list[int], first: int, why: Freedom) -> Faults:
    """Mark these symbols' entries as free, from the word `first` to the end of st_size.

    In both ELF32 and ELF64, word 1 of an entry is st_value and word 2 is st_size."""
    if indices:
        word = image.elf.addr.size
        start = image.file_offset(image.tags[DT.SYMTAB]) + first * word
        offsets = start + numbers(indices) * image.elf.sym.size
        yield free(why, offsets, (3 - first) * word, in_file=True)


def _check_others(
    linked: Linked, symbols: Sequence[DynamicSymbol]
) -> Generator[Fault | Reason | Owned, None, list[int]]:
    """Account for the local symbols and the imports. Returns the indices of the unexplained
    ones."""
    plan, image, used = linked.plan, linked.image, linked.used_symbols
    variant = plan.arch.variant_calls
    unknown_flags = ~variant.symbol_flag if variant else -1
    imports: list[int] = []
    unused, unexplained = [], []
    for index, symbol in enumerate(symbols[1:], 1):
        if symbol.cpu_flags & unknown_flags:
            unexplained.append(index)
        elif symbol.bind == _LOCAL:
            # No look-up finds a local symbol. If a relocation uses it, it was checked with that.
            if index not in used:
                unused.append(index)
        elif not symbol.shndx:
            is_explained = is_explained_import(plan, symbol, index in used)
            (imports if is_explained else unexplained).append(index)
    yield from _free_fields(image, imports, 2, Freedom.IMPORT_SIZE)
    yield from _free_fields(image, unused, 1, Freedom.UNUSED_SYMBOL)
    return unexplained


def _check_definitions(
    linked: Linked, definitions: list[DynamicSymbol]
) -> Generator[Fault | Reason | Owned, None, list[int]]:
    """Check the definitions that `exports` left. Returns the indices of the unexplained ones."""
    if not definitions:
        return []
    plan, image = linked.plan, linked.image
    index_of = {id(symbol): index for index, symbol in enumerate(image.symbols)}
    copies, copied = _copies(linked)
    unused, unexplained = [], []
    for symbol in definitions:
        index, target = index_of[id(symbol)], plan.symbols.get(symbol.name)
        is_plain = symbol.type in AT_THEIR_ADDRESS and symbol.bind in LOOKED_UP
        if symbol.name in plan.ambiguous:
            is_explained = False
        elif target and target.definition.kind is Kind.LINKER:
            is_explained = is_plain and linked.value_of(target) == symbol.value
        elif symbol.name == symbol.version and symbol.shndx == SHN.ABS:
            is_explained = is_plain and not symbol.value
        elif _is_copy(plan, copies, symbol):
            is_explained = True
            yield from _check_copy(linked, symbol, index in copied)
        elif is_explained := is_plain and _is_unwanted_linker_name(linked, index):
            unused.append(index)
        if not is_explained:
            unexplained.append(index)
    yield from _free_fields(image, unused, 1, Freedom.UNUSED_SYMBOL)
    return unexplained


def _is_unwanted_linker_name(linked: Linked, index: int) -> bool:
    """Whether this is a symbol such as `_end`, which some linkers export although it is unused."""
    plan, name = linked.plan, linked.image.symbols[index].name
    is_made = is_linkers_name(plan, name) or is_made_by_only_some(name, plan.command)
    if not (is_made or bounded_section(name)) or index in linked.used_symbols:
        return False
    target = plan.symbols.get(name)
    if target and target.definition.is_in_output:
        return False
    return not any(
        (name in library.exports and library.exports[name].size)
        or any(symbol.name == name for symbol in library.undefined)
        for library in plan.needed
    )


def _original(plan: Plan, symbol: DynamicSymbol) -> tuple[Library, DynamicSymbol] | None:
    """Return the library and the definition of which this symbol may be a copy."""
    key = versioned(symbol.name, symbol.version, is_hidden=True)
    target = plan.symbols.get(key) or plan.symbols.get(symbol.name)
    is_shared = target and target.definition.kind is Kind.SHARED
    planned = [plan.library(target.definition.file)] if target and is_shared else []
    candidates = ((library, library.exports.get(key)) for library in (*planned, *plan.needed))
    return next(((library, export) for library, export in candidates if export), None)


def _copies(linked: Linked) -> tuple[_Copies, set[int]]:
    """Return the copies, and the indices of the symbols that the copy relocations name."""
    plan, table = linked.plan, linked.symbolic_relocations.table
    patches = table[table["type"] == plan.arch.dynamic.copy]
    copies: _Copies = defaultdict(set)
    for place, index in zip(patches["offset"].tolist(), patches["symbol"].tolist(), strict=True):
        if original := _original(plan, linked.image.symbols[index]):
            copies[original[0], original[1].value].add(place)
    return copies, set(patches["symbol"].tolist())


def _is_copy(plan: Plan, copies: _Copies, symbol: DynamicSymbol) -> bool:
    original = _original(plan, symbol) if copies else None
    if original is None or (symbol.is_hidden_version and not original[1].is_hidden_version):
        return False
    return symbol.value in copies.get((original[0], original[1].value), ())


def _check_copy(linked: Linked, symbol: DynamicSymbol, is_filled: bool) -> Faults:
    """Check that the library's look-up will find the copy, and not its own variable."""
    plan, what = linked.plan, f"the copy of {symbol.name}"
    original = _original(plan, symbol)
    assert original
    library, export = original
    faults = {
        "type": symbol.type not in (export.type, STT.NOTYPE, STT.OBJECT),
        "binding": symbol.bind not in LOOKED_UP,
        "visibility": symbol.visibility not in (export.visibility, STV.DEFAULT),
        "section": symbol.shndx == SHN.ABS and linked.image.header.type == ET.DYN,
    }
    for field in (field for field, is_wrong in faults.items() if is_wrong):
        message = f"{what} has a wrong {field}, so other modules do not find it at its address"
        yield Fault(_COPY, field, message)
    if is_filled and symbol.size > export.size:
        # An alias may be larger, and so may a COMMON symbol that lost to the library's definition.
        target = plan.symbols.get(symbol.name)
        sizes = [loser.size for loser in target.losers] if target else []
        sizes += (alias.size for alias in library.image.symbols if alias.value == export.value)
        if symbol.size > max(sizes):
            message = f"{what} has size {symbol.size}, not {export.size}"
            yield Fault(_COPY, "too-large", message, ("musl copies that many bytes",))


def _own_strings(image: Image, names: Numbers, unexplained: list[int]) -> Faults:
    address, size = image.tags[DT.STRTAB], image.tags[DT.STRSZ]
    tags, table = image.tags, image.read(address, min(size, len(image.data)))
    if table[:1] != b"\0":
        yield Fault(_RULE, "null-string", "the dynamic string table does not start with a null")
    # Unused strings count as free, so a DT_STRSZ that is too large must not cover another table.
    others = (tag for tag in (DT.SYMTAB, *_TABLE_TAGS) if tags.get(tag, 0) > address)
    size = min((size, *(tags[tag] - address for tag in others)))
    used = [value for tag, value in image.dynamic if tag in _STRING_TAGS]
    used += version_strings(image)
    judged = np.concatenate(
        (np.delete(names, unexplained) if unexplained else names, numbers(used))
    )
    offset = image.file_offset(address)
    yield from own_strings(table[:size], offset, judged, names[unexplained], _UNEXPLAINED)
