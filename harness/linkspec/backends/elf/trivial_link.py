"""A link of one trivial object, which shows whether a linker accepts an option at all."""

import re
from pathlib import Path

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import SHF, SHT, STB, STT, STV
from linkmodel.formats.elf.file import Symbol
from linkmodel.formats.elf.small_object import small_object
from linkmodel.link.options.parse import parse_command

Option = tuple[str, ...]

_ENTRY, _OBJECT, _SCRIPT = "_start", "control.o", "control.script"
_LAYOUT, _NAMES = "control.ld", "control.names"

# By field of `Command`: what replaces the value of an option that refers to the real inputs.
_STAND_INS = {
    **dict.fromkeys(("entry", "init", "fini", "undefined", "require_defined"), _ENTRY),
    **dict.fromkeys(("version_scripts", "dynamic_lists", "export_lists"), _SCRIPT),
    "default_script": _LAYOUT,
    "defsym": "",
    "wrap": "control",
    "side_outputs": "control.side",
}
_NAME = re.compile(r"(?<![\w.$])[A-Za-z_.$][\w.$]*")
_PAIRS = {"start-group": "--end-group", "(": "-)", "push-state": "--pop-state"}
_PAIRS |= {"start-lib": "--end-lib"}
_LEFT_OUT = (
    "end-group",
    ")",
    "end-lib",
    "just-symbols",
    "in-implib",
    "out-implib",
    "pop-state",
    "plugin-opt",
    "M",
    "print-map",
)


def write_trivial_link(arch: Arch, folder: Path) -> list[str]:
    """Write the link's input files into the folder, and return its arguments."""
    (folder / _OBJECT).write_bytes(_trivial_object(arch))
    (folder / _SCRIPT).write_text(f"{{ {_ENTRY}; }};\n")
    (folder / _NAMES).write_text(f"{_ENTRY}\n")
    sections = "SECTIONS { . = 0x400000; .text : { *(.text) } }"
    (folder / _LAYOUT).write_text(f"ENTRY({_ENTRY}) {sections}\n")  # --gc-sections needs a root.
    return [*arch.linker_options, "-o", "control", _OBJECT]


def for_trivial_link(typed: Option) -> Option | None:
    """Adapt an option to the trivial link. Returns None for one that only concerns the inputs."""
    name = typed[0].lstrip("-").partition("=")[0]
    if name in _LEFT_OUT:
        return None
    if name in _PAIRS:
        return (*typed, _PAIRS[name])
    plain, asked = (parse_command(["-o", "", *words], Path()) for words in ((), typed))
    if asked.unknown:  # Its value may be the path of a file that the linker would write.
        return tuple(word.replace("/", "_") for word in typed)
    if any(given.is_script for given in asked.inputs):
        return "-T", _LAYOUT
    if asked.inputs or asked.library_paths or asked.output_path != plain.output_path:
        return None
    if asked.requested("filter") or asked.requested("auxiliary"):
        return "-shared", *typed
    if asked.lists_of_names:
        return (*typed[:-1], typed[-1].removesuffix(asked.lists_of_names[0]) + _NAMES)
    if asked.protections:  # The trivial object has no IBT or BTI mark, so turn the report off.
        return (*typed[:-1], re.sub("-report(=error|=warning)?$", "-report=none", typed[-1]))
    for field, stand_in in _STAND_INS.items():
        if (given := getattr(asked, field)) != getattr(plain, field):
            if not (value := given if isinstance(given, str) else given[0]):
                break
            if field == "defsym":  # Keep the expression's form, which the linker may not support.
                stand_in = "control=" + _NAME.sub(_ENTRY, value.partition("=")[2])
            return (*typed[:-1], typed[-1].removesuffix(value) + stand_in)
    return typed


def _trivial_object(arch: Arch) -> bytes:
    """Build an object that defines `_start` and is never run. There may be no compiler to use."""
    text = ".text", SHT.PROGBITS, SHF.ALLOC | SHF.EXECINSTR, arch.word_size, bytes(8)
    entry = Symbol(_ENTRY, 0, 0, STB.GLOBAL, STT.FUNC, STV.DEFAULT, 1)
    return small_object(arch.elf, arch.machine, 0, [text], [entry])
