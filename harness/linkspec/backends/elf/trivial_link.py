"""A link of one trivial object, on which a linker's options can be tried."""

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

# Where an option's value is about the inputs, the control's own stands in. By field of Command.
_STAND_INS = {
    **dict.fromkeys(("entry", "init", "fini", "undefined", "require_defined"), _ENTRY),
    **dict.fromkeys(("version_scripts", "dynamic_lists", "export_lists"), _SCRIPT),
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
    """Returns its arguments."""
    (folder / _OBJECT).write_bytes(_trivial_object(arch))
    (folder / _SCRIPT).write_text(f"{{ {_ENTRY}; }};\n")
    (folder / _NAMES).write_text(f"{_ENTRY}\n")
    sections = "SECTIONS { . = 0x400000; .text : { *(.text) } }"
    (folder / _LAYOUT).write_text(f"ENTRY({_ENTRY}) {sections}\n")  # --gc-sections needs a root.
    return [*arch.linker_options, "-o", "control", _OBJECT]


def for_trivial_link(typed: Option) -> Option | None:
    """The option, with a value that suits this link. None if it is only about the inputs."""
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
    if asked.protections:  # The trivial object has no protection, which must not be reported.
        return (*typed[:-1], re.sub("-report(=error|=warning)?$", "-report=none", typed[-1]))
    for field, stand_in in _STAND_INS.items():
        if (given := getattr(asked, field)) != getattr(plain, field):
            if not (value := given if isinstance(given, str) else given[0]):
                break
            if field == "defsym":  # The form of the expression is part of what it must know.
                stand_in = "control=" + _NAME.sub(_ENTRY, value.partition("=")[2])
            return (*typed[:-1], typed[-1].removesuffix(value) + stand_in)
    return typed


def _trivial_object(arch: Arch) -> bytes:
    """`_start` in a few bytes that are never run. Written here, as there may be no compiler."""
    text = ".text", SHT.PROGBITS, SHF.ALLOC | SHF.EXECINSTR, arch.word_size, bytes(8)
    entry = Symbol(_ENTRY, 0, 0, STB.GLOBAL, STT.FUNC, STV.DEFAULT, 1)
    return small_object(arch.elf, arch.machine, 0, [text], [entry])
