"""Saves a failed link as a bundle: a folder that repeats the link and its audit on any machine.

The link's working folder is recreated at its old path below `files/`, so relative names keep their
meaning. A file that had an absolute name goes into `host/` within that folder. It is renamed
wherever its name occurs: in the command, in response files, in scripts and in thin archives.

Text from the link enters the script only through `shlex.quote`, or as whole comment lines.
"""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from itertools import count
from pathlib import Path
from shlex import join, quote, split

from linkmodel.formats.archive import is_archive
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.inputs.search import Inputs, built_in_folders, is_script
from linkmodel.link.options.command import Command
from linkmodel.link.options.parse import expand_response_files, parse_command
from linkspec.backends.elf.auditor import arch_of_link
from linkspec.capture import shim_files
from linkspec.capture.bundle_lto import has_gcc_ir, has_gcc_plugin, without_plugin, wrapper_files
from linkspec.capture.shim_contents import THIN_ARCHIVE
from linkspec.capture.thin_archive import with_members_renamed
from linkspec.judge.captured import CapturedLink
from linkspec.report.result import Result
from linkspec.report.text import body, headline, printable
from linkspec.toolchain.host import as_typed
from linkspec.toolchain.linker import ModelLinker
from linkspec.toolchain.lto.gcc_wrapper import WRAPPER

_SCRIPT, _FILES, _HOST = "repro.sh", "files", "host"
# In an argument for the script this stands for "$PWD"/, so that an absolute name stays absolute.
_HERE = "\0"
# This plugin is a part of LLVM, which is not saved, just as the linker is not.
_LLVM_PLUGIN = "/LLVMgold"
_OPTION = re.compile(r"--?plugin-opt=[\w-]+=|--?[\w-]+=|-[A-Za-z]|@")
_NAME_IN_SCRIPT = re.compile(rb'(?<=")/[^"\n]+(?=")|(?<![^\s(,])/[^\s(),;"]+')
# The values of these options are text for the output, and no file is read or written there.
_FOR_RUN_TIME = {
    *("I", "dynamic-linker", "rpath", "h", "soname", "f", "auxiliary", "F", "filter"),
    *("audit", "P", "depaudit", "package-metadata"),
}

_RUN = """\
#
# This repeats the link in work/ and audits it. Without linkspec on PATH, it only links.
# To try another linker, set LD to its command:  LD=ld.lld sh repro.sh
# Any arguments go to `linkspec audit`. To audit the saved output:  sh repro.sh --existing
set -uf
default={linker}
LD=${{LD:-$default}}
case ${{LD%% *}} in /* | \\'*) ;; */*) LD=$PWD/$LD ;; esac
cd -- "$(dirname -- "$0")" && [ -d {files} ] && rm -rf work && cp -R {files} work || exit 2
saved=$PWD/output
mkdir -p -- {directory} && cd -- {directory} || exit 2
mkdir -p -- {folders} || exit 2
for link in {links}; do [ -e "./$link" ] || ln -s "$PWD/{host}" "./$link"; done
for program in {programs}; do chmod +x "$program"; done
unset LD_LIBRARY_PATH LD_RUN_PATH
if [ "${{1-}}" = --existing ]; then
  cp -- "$saved" {output} || exit 2
  set -- linkspec audit "$@" --
elif command -v linkspec >/dev/null; then
  set -- linkspec audit --linker "$LD" "$@" -- ld
elif [ -f "$LD" ]; then
  set -- "$LD"
else
  eval "set -- $LD"
fi
exec "$@" {arguments}
"""


def save_bundle(link: CapturedLink, result: Result, parent: Path) -> Path:
    """Write a bundle, and return the path of its script. Raises OSError.

    An earlier bundle of the same link is replaced."""
    bundle = _Bundle(link)
    opening = f"#!/bin/sh\n# The link of {link.id!a}, as `linkspec audit` saved it.\n".encode()
    folder = _empty_folder(parent, link.id, opening)
    for place, data in bundle.files.items():
        path = Path(os.path.normpath(f"{folder.absolute()}/{_FILES}{bundle.directory}/{place}"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    with suppress(Unsupported):
        if (output := link.output()) is not None:
            (folder / "output").write_bytes(output)
    lines = [headline(result), *body(result), *(f"Not saved: {why}" for why in bundle.lost)]
    comments = "".join(f"# {line}\n" for line in printable("\n".join(lines)).split("\n"))
    run = _RUN.format(
        linker=quote(_linker_text(link)),
        files=_FILES,
        directory=quote(f"./work{bundle.directory}"),
        host=_HOST,
        programs=_one_a_line(bundle.programs),
        output=quote(f"./{bundle.output}"),
        folders=_one_a_line(sorted(bundle.folders)),
        links=_one_a_line(sorted(bundle.beside_scripts)),
        arguments=_one_a_line(bundle.arguments),
    )
    (folder / _SCRIPT).write_bytes(opening + os.fsencode(comments + run))
    (folder / _SCRIPT).chmod(0o755)
    return folder / _SCRIPT


def _one_a_line(words: Sequence[str]) -> str:
    quoted = ('"$PWD"/'.join(map(quote, word.split(_HERE))) for word in words)
    return " \\\n  ".join(quoted)


def _empty_folder(parent: Path, name: str, opening: bytes) -> Path:
    """Create a bundle's folder. It replaces only a bundle whose script starts with `opening`."""
    stem = re.sub(r"[^\w.+-]+", "_", name, flags=re.ASCII)[-100:].lstrip("._-") or "link"
    for number in count(1):
        folder = parent / (stem if number == 1 else f"{stem}-{number}")
        with suppress(OSError):
            if (folder / _SCRIPT).read_bytes().startswith(opening):
                shutil.rmtree(folder)
        if not os.path.lexists(folder):
            break
    (folder / _FILES).mkdir(parents=True)
    return folder


def _linker_text(link: CapturedLink) -> str:
    if link.linker is None or isinstance(link.linker, ModelLinker):
        return link.linker.name if link.linker else "ld"
    program, *words = link.linker.words
    return join([as_typed(program), *words])


class _Bundle:
    def __init__(self, link: CapturedLink) -> None:
        self._link = link
        self.directory = os.path.normpath(link.request.directory)
        self.files: dict[str, bytes] = {}
        """The files' contents, by their paths relative to the link's folder."""
        self.folders = {_HOST}
        """The folders that must exist, even if they are empty."""
        self.beside_scripts = {_HOST}
        """Where symbolic links to `host/` are needed. gold looks for a script's inputs only beside
        the script."""
        self.lost: list[str] = []
        self._originals: dict[Path, bytes | None] = {}
        self._response_files: set[str] = set()
        words = self._words_of(link.request.arguments)
        self._sysroot = shim_files.sysroot_of(words)
        self.output = self._place(shim_files.output_of(words))
        inputs, added = self._find_inputs(without_plugin(words))
        self._drops_plugin = has_gcc_plugin(words) and not has_gcc_ir(inputs.values())
        if not self._drops_plugin:
            inputs, added = self._find_inputs(words)
        self._inputs = {os.path.normpath(name) for name in inputs}
        self.arguments = [*self._renamed_words(link.request.arguments), *added]
        for name, data in inputs.items():
            self._add(name, renamed := self._with_new_names(name, data))
            if renamed != data and is_script(data):
                self.beside_scripts.add(os.path.normpath(f"./{self._place(name)}/../{_HOST}"))
        self.programs = [self._place(name) for name in inputs if name.endswith(f"/{WRAPPER}")]
        resolutions = [w.partition("-fresolution=")[2] for w in words if "-fresolution=" in w]
        for wrapper, path in zip(self.programs, resolutions, strict=False):
            self.files |= wrapper_files(wrapper, self._place(path), link.lto_prefix)

    def _read(self, name: str | Path) -> bytes | None:
        if (name := Path(name)) not in self._originals:
            self._originals[name] = None
            try:
                self._originals[name] = self._link.request.read(Path(self.directory, name))
            except (Unsupported, OSError) as error:
                self.lost.append(str(error))
        return self._originals[name]

    def _words_of(self, arguments: Sequence[str]) -> list[str]:
        with suppress(LinkFailed, Unsupported):
            return list(expand_response_files(arguments, Command(Path(), self._read)))
        return list(arguments)

    def _find_inputs(self, words: list[str]) -> tuple[dict[str, bytes], list[str]]:
        """Return the input files, and options that replace the linker's built-in search paths."""
        used, is_complete, arch = [], False, None

        def note(path: Path) -> bytes | None:
            if (data := self._read(path)) is not None:
                used.append(path)
            return data

        with suppress(LinkFailed, Unsupported, FormatError):
            command = parse_command(words, Path(), note)
            arch = arch_of_link(replace(command, read=self._read))
            Inputs(command)
            is_complete = True
        built_in = [self._sysroot + folder for folder in built_in_folders(arch)]
        library_path = ":".join([self._link.library_path, *built_in])
        inputs: dict[str, bytes] = {}
        added = []
        named = set(map(Path, self._search(words, "", [])))
        if not self._sysroot and any(p not in named and str(p.parent) in built_in for p in used):
            added.append(f"--sysroot={_HERE}{_HOST}")
        for name, is_only_needed in self._search(words, library_path, [*map(str, used)]).items():
            data, (folder, base) = self._read(name), os.path.split(name)
            if data is None or (is_only_needed and base in map(os.path.basename, inputs)):
                continue
            is_system_archive = is_archive(data) and shim_files.is_system_file(name)
            if is_system_archive and is_complete and Path(name) not in used:
                continue  # Such as libc.a beside libc.so.
            inputs[name] = data
            if is_only_needed:
                added.append(f"-rpath-link={self._place(folder) or '.'}")
        return inputs, list(dict.fromkeys(added))

    def _search(self, words: list[str], library_path: str, others: list[str]) -> dict[str, bool]:
        opened = set()

        def open_once(name: str) -> BytesIO | None:
            if (place := os.path.normpath(self._place(name))) in opened:
                return None
            opened.add(place)
            return BytesIO(self._read(name) or b"")

        return shim_files.possible_inputs(words, library_path, open_once, others)

    def _place(self, name: str) -> str:
        """Return a file's name within the bundle. No such name leads outside the bundle."""
        depth = self.directory.rstrip("/").count("/")
        if not os.path.isabs(name) and os.path.normpath(name).split("/").count("..") <= depth:
            return name
        return _HOST + "/" + os.path.normpath(os.path.join(self.directory, name)).lstrip("/")

    def _add(self, name: str, data: bytes) -> None:
        place = self._place(name)
        self.folders.add(os.path.dirname(place) or ".")  # `a/../b` needs `a`.
        if self.files.setdefault(os.path.normpath(place), data) != data:
            self.lost.append(f"{name}, as a symbolic link gives another file the same name")

    def _renamed_words(self, words: Sequence[str]) -> Iterator[str]:
        words = without_plugin(words) if self._drops_plugin else words
        for previous, word in zip(["", *words], words, strict=False):
            option = found[0] if (found := _OPTION.match(word)) else ""
            value = word.removeprefix(option)
            owner = (option or previous).strip("-=") if (option or previous)[:1] == "-" else ""
            if option == "@":
                self._add_response_file(value)
            elif owner in _FOR_RUN_TIME or not value or option == "-L=" or _LLVM_PLUGIN in value:
                yield word
                continue
            names = value.split(":") if owner == "rpath-link" else [value]
            places = {name: self._place(name) for name in names}
            if owner in ("o", "output", "Map", "dependency-file") or places[names[0]] != value:
                self.folders.add(os.path.dirname(places[names[0]]) or ".")
            yield option + ":".join(n if places[n] == n else _HERE + places[n] for n in names)

    def _add_response_file(self, name: str) -> None:
        if name in self._response_files or (data := self._read(name)) is None:
            return
        self._response_files.add(name)
        with suppress(ValueError):
            words = split(os.fsdecode(data))
            renamed = [word.replace(_HERE, "") for word in self._renamed_words(words)]
            if renamed != words:
                lines = (re.sub(r"""[\s'"\\]""", r"\\\g<0>", word) or '""' for word in renamed)
                data = os.fsencode("\n".join(lines) + "\n")
        self._add(name, data)

    def _with_new_names(self, name: str, data: bytes) -> bytes:
        """Rewrite the absolute paths within a thin archive or a linker script."""
        folder = os.path.dirname(self._place(name))

        def of_member(member: str) -> str:
            if not os.path.isabs(member):
                return member
            here = self.directory
            return os.path.relpath(f"{here}/{self._place(member)}", f"{here}/{folder}")

        def in_script(found: re.Match[bytes]) -> bytes:
            word = os.fsdecode(found[0])
            for path in map(os.path.normpath, (self._sysroot + word, word)):
                if any(f"{each}/".startswith(f"{path}/") for each in self._inputs):
                    return os.fsencode(self._place(path))
            return found[0]

        if data.startswith(THIN_ARCHIVE):
            return with_members_renamed(data, of_member)
        return _NAME_IN_SCRIPT.sub(in_script, data) if is_script(data) else data
