"""`--copy-dt-needed-entries`: an object may use symbols from the libraries that a library needs.

Without the option such a symbol is undefined, though the loader would find it. With it, GNU ld
reads those libraries after all other inputs, and lists each one that defines a symbol that is still
undefined.
"""

import os
from collections.abc import Iterator, Sequence

from linkmodel.arch import arch_for
from linkmodel.formats.elf.abi import DT, STB
from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.errors import Unsupported
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.objects import defined_key, global_symbols, referenced_key
from linkmodel.link.inputs.search import Found, Inputs, built_in_folders
from linkmodel.link.options.command import Input


def add_indirect_libraries(inputs: Inputs, objects: Sequence[ElfFile]) -> bool:
    """Returns whether a library was added to the inputs."""
    libraries = [(file, given) for file, given in inputs.found if isinstance(file, Library)]
    symbols = [symbol for file in objects for symbol in global_symbols(file)]
    strong = (symbol for symbol in symbols if not symbol.shndx and symbol.bind != STB.WEAK)
    wanted = {referenced_key(symbol.name, inputs.command.wrap) for symbol in strong}
    wanted -= {defined_key(symbol.name) for symbol in symbols if symbol.shndx}
    wanted -= {key for library, _ in libraries for key in library.exports}
    wanted.discard("_GLOBAL_OFFSET_TABLE_")
    seen, count = {library.needed_name for library, _ in libraries}, len(inputs.found)
    queue = [(library, given.as_needed) for library, given in libraries if given.brings_needed]
    used = {referenced_key(symbol.name, ()) for symbol in symbols if not symbol.shndx}
    for user, as_needed in queue:
        if not wanted:
            break
        for name in user.image.needed:
            if name in seen:
                continue
            seen.add(name)
            library = next(_candidates(inputs, user, name), None)
            if library is None:
                raise Unsupported(f"the search for {name}, which {user.name} needs")
            is_doubtful = as_needed and used.isdisjoint(user.exports)
            queue.append((library, is_doubtful))
            if served := wanted & library.exports.keys():
                if is_doubtful:
                    raise Unsupported(f"{name}, which only a library needs that may be dropped")
                inputs.found.append(Found(library, Input(library.name)))
                inputs.paths[library.name] = library.name
                wanted -= served
    return len(inputs.found) > count


def _candidates(inputs: Inputs, user: Library, name: str) -> Iterator[Library]:
    """Searches for a library that `user` needs. GNU ld also tries folders from the environment and
    the loader's configuration, which the model does not know."""
    command, arch = inputs.command, arch_for(user.image.header)
    own = user.image.tag_string(DT.RUNPATH) or user.image.tag_string(DT.RPATH) or ""
    paths = ":".join((*command.rpath_link, *command.rpath, own))
    origin = os.path.dirname(user.name) or "."
    folders = [*filter(None, paths.replace("$ORIGIN", origin).split(":"))]
    folders += ((command.sysroot or "").rstrip("/") + each for each in built_in_folders(arch))
    for path in [name] if "/" in name else (os.path.join(folder, name) for folder in folders):
        if library := inputs.library_at(path, name):
            yield library
