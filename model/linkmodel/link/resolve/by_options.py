"""Two options that change the symbols of a link: `--undefined-glob` and `--no-gnu-unique`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from linkmodel.formats.elf.abi import STB
from linkmodel.formats.script.version_script import pattern
from linkmodel.link.inputs.archive import InputArchive
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.objects import global_symbols
from linkmodel.link.inputs.search import Found
from linkmodel.link.options.command import Command
from linkmodel.link.symbols import ResolvedSymbol


def with_undefined_globs(command: Command, inputs: Iterable[Found]) -> Command:
    """`--undefined-glob` acts as `-u` for each name that matches. It takes effect after the last
    input, so it extracts no member for a name that an object or a library defines."""
    lazy: dict[str, None] = {}
    present: dict[str, None] = {}
    shared: set[str] = set()
    for file, _ in inputs:
        if isinstance(file, InputArchive):
            lazy |= dict.fromkeys(name for name, _ in file.index)
        elif isinstance(file, Library):
            shared.update(file.exports)
        else:
            present |= dict.fromkeys(s.name for s in global_symbols(file) if s.shndx)
    names = [name for name in present if name not in lazy]
    names += (name for name in lazy if name not in present and name not in shared)
    patterns = list(map(pattern, command.undefined_globs))
    matched = (name for name in names if any(each.matches(name) for each in patterns))
    return replace(command, undefined=(*command.undefined, *matched))


def without_unique_binding(symbols: Mapping[str, ResolvedSymbol]) -> dict[str, ResolvedSymbol]:
    """`--no-gnu-unique` makes STB_GNU_UNIQUE symbols ordinary global ones."""
    return {
        key: target.but(definition=replace(target.definition, bind=STB.GLOBAL))
        if target.definition.bind == STB.GNU_UNIQUE
        else target
        for key, target in symbols.items()
    }
