"""Finding and reading the inputs: each name becomes an object, an archive or a shared library.

For `-lm` the linker tries each `-L` folder in turn, and in each looks for `libm.so` and then
`libm.a`. A file's first bytes say what it is, whatever its name. A file of no known format is a
linker script, as glibc's `libc.so` is. A script is replaced by the inputs that it lists, and
whatever else it says is gathered in `Inputs.script`.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, count
from typing import NamedTuple

from linkmodel.arch import ARCHES, X32, arch_for, arch_named
from linkmodel.arch.read import read_elf, read_image
from linkmodel.arch.table import Arch
from linkmodel.formats.archive import THIN_MAGIC, is_archive, read_archive
from linkmodel.formats.elf.abi import DF_1, DT, ELF_MAGIC, ET
from linkmodel.formats.elf.elf_class import LARGEST_HEADER, class_of, read_header
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.machines import cpu_name
from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.formats.part import FilePart
from linkmodel.formats.script.read import read_script
from linkmodel.formats.script.syntax import Script, ScriptInput
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed, bad_input, not_found
from linkmodel.link.inputs.archive import InputArchive, LazyObject
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.objects import is_bitcode, read_object, read_object_again
from linkmodel.link.options.command import Command, Input, Output
from linkmodel.link.variance.dialect import Dialect, pinned

_MOST_NESTED_SCRIPTS = 32


class Found(NamedTuple):
    """An input file, with the options that were in force at its place on the command line."""

    file: ElfFile | InputArchive | Library
    options: Input


class Inputs:
    """Opens all the inputs of a command, and lists them in `found`."""

    def __init__(self, command: Command, dialect: Dialect | None = None) -> None:
        self.command, self._dialect = command, dialect or pinned()
        self.permitted_errors: list[LinkError] = []
        self.script = Script()
        self.paths: dict[str, str] = {}
        """For each file's normalised name, its path as the command or the search gave it."""
        self.blobs: set[str] = set()
        self.named_by_rules: list[str] = []
        self._arch = arch_named(command.emulation)
        self._script_groups = count(-1, -1)
        self._listed: list[ScriptInput] = []
        self._objects: set[ElfFile] = set()
        self._archives: dict[str, InputArchive] = {}
        self._searched: dict[str, bytes | None] = {}
        """A cache of the paths that were tried, as a compiler driver repeats some libraries."""
        self.found = [found for given in command.all_inputs for found in self._open(given, ())]
        if first := self.script.settings.get("STARTUP"):  # Rule script.inputs.
            self.found[:0] = self._open(Input(first), ("",))
        if command.default_script:  # lld looks for it even if -T replaces it.
            try:
                self._find(Input(command.default_script, is_script=True), ())
            except LinkFailed as failure:
                self.permitted_errors += (error.permitted() for error in failure.errors)
        self.dependent: set[str] = set()
        """The libraries that objects have asked for, and that have been added."""

    def try_to_add(self, given: Input) -> bool:
        """Adds an input after the others. Returns False if there is no such file."""
        try:
            self._find(given, ())
        except LinkFailed:
            return False
        self.found += self._open(given, ())
        return True

    def library_at(self, path: str, found_as: str) -> Library | None:
        """Reads the shared library at this path, if there is one, without making it an input."""
        data = self.command.find(path)
        if not data or not data.startswith(ELF_MAGIC) or self._is_foreign(path, data):
            return None
        return _read_library(os.path.normpath(path), found_as, FilePart.of(data))

    def _open(self, given: Input, scripts: tuple[str, ...]) -> Iterator[Found]:
        """`scripts` has the paths of the scripts through which this input was named, if any."""
        path, data = self._find(given, scripts)
        name = os.path.normpath(path)
        self.paths[name] = path
        is_binary = given.is_binary or (
            self.script.settings.get("TARGET") == "binary" and not scripts
        )
        if is_binary and not given.is_script:
            yield Found(self._blob(name, path, data), given)
            return
        if self._arch is None and data.startswith(ELF_MAGIC):
            self._arch = arch_for(read_header(name, data))
        if given.only_symbols:
            from linkmodel.link.inputs.just_symbols import only_symbols

            yield Found(read_object(name, only_symbols(name, data)), given)
        elif given.is_script or is_script(data):
            yield from self._script(name, data, given, (*scripts, path))
        elif is_archive(data):
            yield Found(self._archive(name, path, data), given)
        elif data.startswith(ELF_MAGIC) and read_header(name, data).type != ET.REL:
            yield Found(self._library(name, path, data, given), given)
        elif given.is_lazy:
            if self._is_foreign(path, data):  # lld refuses it even if nothing needs it.
                self.permitted_errors.append(bad_input(f"{path} is for another CPU").permitted())
            yield Found(LazyObject(name, FilePart.of(data)), given)
        else:
            file = self._object(name, data)
            # An object that is named twice is linked twice, so it needs sections of its own.
            if file in self._objects:
                file = read_object_again(name, FilePart.of(data))
            yield Found(file, given)
            self._objects.add(file)

    def _object(self, name: str, data: bytes) -> ElfFile:
        """An object for another CPU is an error even if the model cannot read all of it."""
        try:
            return read_object(name, data)
        except UnsupportedFormat:
            arch = arch_named(self.command.emulation)
            is_elf = data.startswith(ELF_MAGIC)
            if arch and is_elf and read_header(name, data).machine != arch.machine:
                raise FormatError(f"{name} is not for {arch.name}") from None
            raise

    def _script(
        self, name: str, data: bytes, given: Input, scripts: tuple[str, ...]
    ) -> Iterator[Found]:
        if len(scripts) > _MOST_NESTED_SCRIPTS or scripts[-1] in scripts[:-1]:
            raise FormatError(f"{name} includes itself")
        settings, named = self.script.settings, self.script.named_files
        stated = {**settings}
        lists = read_script(name, data, self.script, partial(self._included, scripts))
        # libc.so has one, which has no effect.
        if not given.is_script and "OUTPUT_FORMAT" not in stated:
            settings.pop("OUTPUT_FORMAT", None)
        if not given.is_script and settings.get("OUTPUT") != stated.get("OUTPUT"):
            self.script.is_output_optional = True
        self._listed += (entry for listed in lists for entry in listed.inputs)
        for listed in lists:
            group = given.group or (next(self._script_groups) if listed.is_group else 0)
            for entry in listed.inputs:
                inner = replace(
                    given,
                    name=entry.name.removeprefix("-l"),
                    is_library=entry.name.startswith("-l"),
                    is_script=False,
                    is_binary=entry.is_binary,
                    as_needed=given.as_needed or entry.as_needed,
                    group=group,
                )
                yield from self._open(inner, scripts)
        yield from self._named_by_rules(named, scripts)

    def _included(self, scripts: tuple[str, ...], name: str) -> tuple[str, bytes]:
        """Rule script.include."""
        return self._find(Input(name, is_script=True), scripts)

    def _named_by_rules(self, known: set[str], scripts: tuple[str, ...]) -> Iterator[Found]:
        """GNU ld opens a file as an input if a script's rule names it without wildcards."""
        known |= {*self.paths.values(), *(given.name for given in self.command.inputs)}
        for name in sorted(self.script.named_files - known):
            self.named_by_rules.append(name)
            if self._dialect("script-named-file") == "opened":
                yield from self._open(Input(name), scripts)

    def _blob(self, name: str, path: str, data: bytes) -> ElfFile:
        """Wraps a `-b binary` file as an object for the same CPU as the other objects."""
        from linkmodel.link.inputs.blob import wrap_blob

        names = [each.name for each in self.command.inputs if not each.is_binary]
        names += (each.name for each in self._listed if not each.is_binary)
        others = map(self.command.find, names)
        header = next((read_header("", d) for d in others if d and d.startswith(ELF_MAGIC)), None)
        arch = self._arch or (header and arch_for(header))
        if arch is None:
            raise UnsupportedFormat(f"{name} as plain data, where no object tells the CPU")
        self.blobs.add(name)
        wrapped = wrap_blob(arch, header.flags if header else 0, path, data)
        return read_object_again(name, FilePart.of(wrapped))

    def _find(self, given: Input, scripts: tuple[str, ...]) -> tuple[str, bytes]:
        """Returns the path and the contents of an input. Raises LinkFailed if there is none."""
        if not (given.is_script or given.is_library or scripts):
            return given.name, self.command.file(given.name)
        root = (self.command.sysroot or "").rstrip("/")
        folders, built_in = [*self.command.library_paths], []
        if not self.command.only_given_paths:
            folders += self.script.library_paths
            built_in = [root + folder for folder in built_in_folders(self._arch)]
        folders = [_under_sysroot(self.command.sysroot or "", folder) for folder in folders]
        if given.is_script:
            names, folders = [given.name], ["", *folders]
        elif not given.is_library:
            is_rooted = root and given.name.startswith("/") and self._is_within(root, scripts[-1])
            path = root + given.name if is_rooted else _under_sysroot(root, given.name)
            if path != given.name:
                return path, self.command.file(path)
            names, folders = [given.name], [os.path.dirname(scripts[-1]), "", *folders]
        elif given.name.startswith(":"):
            names = [given.name[1:]]
        else:
            is_static = given.static or self.command.output is Output.RELOCATABLE
            names = [f"lib{given.name}.{end}" for end in (["a"] if is_static else ["so", "a"])]
        spelling = f"-l{given.name}" if given.is_library else given.name
        missing = not_found(f"cannot find {spelling}")
        for folder in chain(folders, built_in, self._later_folders()):
            for path in (os.path.join(folder, name) for name in names):
                if path not in self._searched:
                    self._searched[path] = self.command.find(path)
                if (data := self._searched[path]) is None:
                    continue
                if given.is_library and self._is_foreign(path, data):
                    # GNU ld searches on, and lld stops here.
                    foreign = bad_input(f"{path} is for another CPU")
                    self.permitted_errors.append(foreign.permitted())
                    continue
                # Only GNU ld would have looked in this folder.
                if folder not in folders:
                    self.permitted_errors.append(missing.permitted())
                return path, data
        raise LinkFailed(missing)

    def _is_within(self, folder: str, path: str) -> bool:
        outer, inner = (os.path.normpath(self.command.directory / each) for each in (folder, path))
        return inner.startswith(os.path.join(outer, ""))

    def _later_folders(self) -> Iterator[str]:
        """The SEARCH_DIR folders of all `-T` scripts, which GNU ld reads before any search."""
        for given in (given for given in self.command.all_inputs if given.is_script):
            text = decode_name(self.command.find(given.name) or b"")
            yield from re.findall(r'SEARCH_DIR\s*\(\s*"?([^")]*)', text)

    def _is_foreign(self, path: str, data: bytes) -> bool:
        """Whether the file is for another CPU. For an archive, its first member decides."""
        if is_archive(data):
            nested = self._archive(os.path.normpath(path), path, data)
            data = next((member.part.read(0, LARGEST_HEADER) for member in nested.members), b"")
        if self._arch is None or not data.startswith(ELF_MAGIC):
            return False
        try:
            return arch_for(read_header(path, data)) is not self._arch
        except FormatError:
            return False  # Reading it will tell what is wrong, if it is needed.

    def _archive(self, name: str, path: str, data: bytes) -> InputArchive:
        """An archive that is named twice is read once, so that no member is extracted twice."""

        def read_thin_member(member: str) -> bytes:
            return self.command.file(os.path.join(os.path.dirname(path), member))

        identity = os.path.normpath(self.command.directory / path)
        if identity in self._archives:
            return self._archives[identity]
        if data.startswith(THIN_MAGIC):
            self._archives[identity] = InputArchive(read_archive(name, data, read_thin_member))
        else:
            self._archives[identity] = _read_archive(name, FilePart.of(data))
        return self._archives[identity]

    def _library(self, name: str, path: str, data: bytes, given: Input) -> Library:
        found_as = os.path.basename(path) if given.is_library else path
        library = _read_library(name, found_as, FilePart.of(data))
        if given.static or self.command.output is Output.RELOCATABLE:
            message = f"{name} is a shared library, which a static link cannot use"
            rule = "link.static-takes-no-library"
            raise LinkFailed(LinkError(ErrorKind.BAD_INPUT, rule, message))
        if library.image.tags.get(DT.FLAGS_1, 0) & DF_1.PIE:
            message = f"{name} is a program, not a shared library"
            self.permitted_errors.append(bad_input(message).permitted())
        return library


def _under_sysroot(root: str, folder: str) -> str:
    rest = re.sub(r"^(=|\$SYSROOT)", "", folder)
    return os.path.join(root, rest.lstrip("/")) if root and rest != folder else rest


def built_in_folders(arch: Arch | None) -> list[str]:
    """GNU ld looks here after the -L folders. Other linkers have no such list."""
    plain = ["/usr/local/lib", "/lib", "/usr/lib"]
    if arch is None:
        return plain
    own = [f"{folder}/{arch.multiarch}" for folder in plain]
    sized = [f"{folder}{X32 if arch.name == X32 else 8 * arch.word_size}" for folder in plain]
    return [*own, *sized, *plain, f"/usr/{arch.triple}/lib"]


def is_script(data: bytes) -> bool:
    return not (data.startswith(ELF_MAGIC) or is_archive(data) or is_bitcode(data))


@lru_cache(maxsize=64)  # The cache also keeps the members that earlier links have parsed.
def _read_archive(name: str, file: FilePart) -> InputArchive:
    return InputArchive(read_archive(name, file.whole))


@lru_cache(maxsize=16)  # Most links of a run share libc.
def _read_library(name: str, found_as: str, file: FilePart) -> Library:
    try:
        image = read_image(name, file.whole)
        if image.header.type != ET.DYN or not image.dynamic:
            raise FormatError(f"{name} is a program, not an object or a shared library")
        return _library_of(image, found_as)
    except FormatError:
        from linkmodel.formats.elf.stub import image_of_stub

        if (stub := image_of_stub(read_elf(name, file), file.whole)) is None:
            raise
    try:
        return _library_of(stub, found_as)
    except FormatError:
        raise UnsupportedFormat(f"{name}, a stub library whose tables cannot be read") from None


def _library_of(image: Image, found_as: str) -> Library:
    _ = image.symbols, image.needed  # Read them now, so that damage is reported here.
    return Library(image.name, image.tag_string(DT.SONAME) or found_as, image)


def arch_of(inputs: Inputs, objects: Sequence[ElfFile], libraries: Sequence[Library]) -> Arch:
    """Returns the CPU of `-m`, or else that of the first input. All the inputs must match it."""
    command = inputs.command
    headers = [(file.name, file.header) for file in objects]
    headers += [(library.name, library.image.header) for library in libraries]
    if command.emulation:
        arch = arch_named(command.emulation)
    else:
        arch = arch_for(headers[0][1]) if headers else _arch_of_members(inputs.found)
    if arch is None:
        if command.emulation:
            raise UnsupportedFormat(f"links for {command.emulation}")
        name, header = headers[0]
        raise UnsupportedFormat(f"{name} is for {cpu_name(class_of(header).ehdr.pack(*header))}")
    for name, header in headers:
        if arch_for(header) is not arch:
            raise FormatError(f"{name} is not for {arch.name}")
    return arch


def _arch_of_members(inputs: Sequence[Found]) -> Arch:
    """Chooses a CPU for a link of archives from which nothing is extracted."""
    archives = (file for file, _ in inputs if isinstance(file, InputArchive))
    for member in (member for archive in archives for member in archive.objects):
        with suppress(FormatError):
            if arch := arch_for(read_header(member.name, member.part.read(0, LARGEST_HEADER))):
                return arch
    return next(iter(ARCHES.values()))
