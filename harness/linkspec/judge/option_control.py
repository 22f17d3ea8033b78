"""Control links: asking a linker which options it takes, without reading what it says.

The link that was refused is made again with the same options and a trivial input. If that fails
too, the options are at fault, and they are added one by one to see which.
"""

import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import ELF_MAGIC, ET, SHF, SHT, STB, STT
from linkmodel.formats.elf.records import ELFDATA2LSB
from linkmodel.link.options.command import Command
from linkmodel.link.options.parse import parse_command
from linkspec.toolchain.process import Finished

Option = tuple[str, ...]
Link = Callable[[Sequence[str], Path], Finished]
"""Runs the linker on these arguments, in this folder."""

_ENTRY, _OBJECT, _SCRIPT = "_start", "control.o", "control.script"
_LAYOUT = "control.ld"

# Where an option's value is about the inputs, the control's own stands in. By field of Command.
_STAND_INS = {
    **dict.fromkeys(("entry", "init", "fini", "undefined", "require_defined"), _ENTRY),
    **dict.fromkeys(("version_scripts", "dynamic_lists"), _SCRIPT),
    "defsym": "",
    "wrap": "control",
    "map_path": "control.map",
    "dependency_file": "control.d",
}
_NAME = re.compile(r"(?<![\w.$])[A-Za-z_.$][\w.$]*")
_PAIRS = {"start-group": "--end-group", "(": "-)", "push-state": "--pop-state"}
_LEFT_OUT = ("end-group", ")", "pop-state", "plugin-opt", "M", "print-map")


class Control:
    def __init__(self, link: Link, arch: Arch, command: Command) -> None:
        self._link, self._object = link, _trivial_object(arch)
        options = {typed: _for_control(typed) for typed in command.options}
        self._options = {typed: words for typed, words in options.items() if words is not None}

    def works(self, *words: str) -> bool:
        """A crash is no way to say that an option is unknown, so only a refusal counts against."""
        with tempfile.TemporaryDirectory(prefix="linkspec-control-") as name:
            folder = Path(name)
            (folder / _OBJECT).write_bytes(self._object)
            (folder / _SCRIPT).write_text(f"{{ {_ENTRY}; }};\n")
            (folder / _LAYOUT).write_text("SECTIONS { . = 0x400000; .text : { *(.text) } }\n")
            return not self._link(["-o", "control", _OBJECT, *words], folder).status

    def refused_options(self) -> list[str]:
        """Those that it does not take, alone or with the ones before. None, if it links nothing."""
        everything = [word for words in self._options.values() for word in words]
        if self.works(*everything) or not self.works():
            return []
        taken: list[str] = []
        refused = []
        for typed, words in self._options.items():
            if self.works(*taken, *words):
                taken += words
            else:
                refused.append(" ".join(typed))
        return refused

    def ignored_options(self) -> list[Option]:
        """Linkers pass over a `-z` word that they do not know, with only a warning."""
        keywords = [typed for typed in self._options if typed[0].startswith("-z")]
        if not keywords or not self.works("--fatal-warnings"):
            return []
        return [typed for typed in keywords if not self.works("--fatal-warnings", *typed)]


def _for_control(typed: Option) -> Option | None:
    name = typed[0].lstrip("-").partition("=")[0]
    if name in _LEFT_OUT:
        return None
    if name in _PAIRS:
        return (*typed, _PAIRS[name])
    plain, asked = (parse_command(["-o", "", *words], Path()) for words in ((), typed))
    if any(given.is_script for given in asked.inputs):
        return "-T", _LAYOUT
    if asked.inputs or asked.library_paths or asked.output_path != plain.output_path:
        return None
    for field, stand_in in _STAND_INS.items():
        if (given := getattr(asked, field)) != getattr(plain, field):
            value = given if isinstance(given, str) else given[0]
            if field == "defsym":  # The form of the expression is part of what it must know.
                stand_in = "control=" + _NAME.sub(_ENTRY, value.partition("=")[2])
            return (*typed[:-1], typed[-1].removesuffix(value) + stand_in)
    return typed


def _trivial_object(arch: Arch) -> bytes:
    """`_start` in a few bytes that are never run. Written here, as there may be no compiler."""
    ehdr, shdr, sym = arch.elf.ehdr, arch.elf.shdr, arch.elf.sym
    names = f"\0.text\0.symtab\0.strtab\0.note.GNU-stack\0{_ENTRY}\0".encode()
    symbols = bytes(sym.size)
    symbols += sym.pack(names.index(_ENTRY.encode()), STB.GLOBAL << 4 | STT.FUNC, 0, 1, 0, 0)
    sections = [  # Name, type, flags, contents, link, info and entry size.
        (b".text", SHT.PROGBITS, SHF.ALLOC | SHF.EXECINSTR, bytes(8), 0, 0, 0),
        (b".symtab", SHT.SYMTAB, 0, symbols, 3, 1, sym.size),
        (b".strtab", SHT.STRTAB, 0, names.ljust(64, b"\0"), 0, 0, 0),
        (b".note.GNU-stack", SHT.PROGBITS, 0, b"", 0, 0, 0),
    ]
    body, table = b"", bytes(shdr.size)
    for name, kind, flags, data, link, info, entry_size in sections:
        place = ehdr.size + len(body), len(data)
        table += shdr.pack(
            names.index(name), kind, flags, 0, *place, link, info, arch.word_size, entry_size
        )
        body += data
    ident = ELF_MAGIC + bytes((arch.elf.number, ELFDATA2LSB, 1))
    shape = ehdr.size + len(body), 0, ehdr.size, 0, 0, shdr.size, len(sections) + 1, 3
    return ehdr.pack(ident, ET.REL, arch.machine, 1, 0, 0, *shape) + body + table
