"""Writes the tables of symbol versions. `link/resolve/versions.py` explains versions.

`.gnu.version_d` lists the versions that this module defines, and `.gnu.version_r` those that it
needs of each library. Each version gets a small number, and `.gnu.version` has the number for each
dynamic symbol (rules version.script and version.import).
"""

from pathlib import PurePath

from linkmodel.formats.elf import abi
from linkmodel.formats.elf.hash_tables import sysv_hash
from linkmodel.formats.elf.records import HALF, VERDAUX, VERDEF, VERNAUX, VERNEED
from linkmodel.link.emit.places import OutputSection
from linkmodel.link.emit.state import Link, OutputSymbol
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed
from linkmodel.link.plan import VersionDefinition

_REVISION = 1
_RELR_VERSION = "GLIBC_ABI_DT_RELR"

_Numbers = dict[tuple[str | None, str], int]
"""Each version's number, by library and name. This module's own versions have no library."""


def add_versions(link: Link) -> None:
    needs = _needs(link)
    versions: list[tuple[str | None, str]] = [(None, own.name) for own in link.plan.versions]
    versions += [(library, name) for library, names in needs.items() for name in names]
    numbers = {version: n for n, version in enumerate(versions, abi.VER_NDX_GLOBAL + 1)}
    symbols = [abi.VER_NDX_LOCAL, *(_number(s, numbers) for s in link.dynamic_symbols.values())]
    if not numbers:
        return
    table = link.table(".gnu.version", abi.SHT.GNU_VERSYM, entsize=HALF.size)
    table.append(b"".join(map(HALF.pack, symbols)), HALF.size)
    table.link = link.tables[".dynsym"]
    if link.plan.versions:
        _add_definitions(link)
    if needs:
        _add_needs(link, needs, numbers)


def _needs(link: Link) -> dict[str, list[str]]:
    """Returns the versions that the module needs, by the DT_NEEDED name of their library."""
    wanted = {(s.library, s.version) for s in link.dynamic_symbols.values()}
    needs = {}
    for library in link.plan.needed:
        # glibc requires this version of a file with RELR, so that an older glibc refuses the file.
        if ".relr.dyn" in link.tables:
            wanted.add((library.needed_name, _RELR_VERSION))
        defined = [v.name for v in library.image.versions.values() if v.library is None]
        if names := [name for name in defined if (library.needed_name, name) in wanted]:
            needs[library.needed_name] = names
    return needs


def _number(symbol: OutputSymbol, numbers: _Numbers) -> int:
    if symbol.version is None:
        return abi.VER_NDX_GLOBAL
    if (symbol.library, symbol.version) not in numbers:
        message = f"`{symbol.name}` has the version {symbol.version}, which nothing declares"
        raise LinkFailed(LinkError(ErrorKind.VERSION, "version.is-defined", message, symbol.name))
    hidden = abi.VERSYM_HIDDEN if symbol.hidden_version else 0
    return numbers[symbol.library, symbol.version] | hidden


def _list_section(link: Link, name: str, type: int, count: int) -> OutputSection:
    table = link.table(name, type)
    table.align, table.link, table.info = link.plan.arch.word_size, link.tables[".dynstr"], count
    return table


def _add_definitions(link: Link) -> None:
    """The first definition is the module's own name. Each record has the distance to the next."""
    command = link.plan.command
    base = VersionDefinition(command.soname or PurePath(command.output_path).name, ())
    definitions = [base, *link.plan.versions]
    table = _list_section(link, ".gnu.version_d", abi.SHT.GNU_VERDEF, len(definitions))
    for number, definition in enumerate(definitions, abi.VER_NDX_GLOBAL):
        names = [definition.name, *definition.parents]
        flags = abi.VER_FLG_BASE if definition is base else 0
        step = VERDEF.size + VERDAUX.size * len(names) if number < len(definitions) else 0
        hashed = sysv_hash(definition.name)
        table.append(VERDEF.pack(_REVISION, flags, number, len(names), hashed, VERDEF.size, step))
        for count, name in enumerate(names, 1):
            step = VERDAUX.size if count < len(names) else 0
            table.append(VERDAUX.pack(link.dynamic_strings.add(name), step))


def _add_needs(link: Link, needs: dict[str, list[str]], numbers: _Numbers) -> None:
    string = link.dynamic_strings.add
    table = _list_section(link, ".gnu.version_r", abi.SHT.GNU_VERNEED, len(needs))
    for position, (library, names) in enumerate(needs.items(), 1):
        step = VERNEED.size + VERNAUX.size * len(names) if position < len(needs) else 0
        table.append(VERNEED.pack(_REVISION, len(names), string(library), VERNEED.size, step))
        for count, name in enumerate(names, 1):
            step = VERNAUX.size if count < len(names) else 0
            number = numbers[library, name]
            table.append(VERNAUX.pack(sysv_hash(name), 0, number, string(name), step))
