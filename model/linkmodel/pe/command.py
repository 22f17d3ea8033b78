"""A command line in the style of Microsoft's link.exe, and the options that objects add to it.

An option that the model does not know might change anything, so it makes the link Unsupported.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from linkmodel.link.errors import LinkFailed, Unsupported, not_found
from linkmodel.pe.coff import CoffFile
from linkmodel.pe.exports import Export, parse_def, parse_export
from linkmodel.pe.structure import is_usable_base

Read = Callable[[str], bytes | None]

SUBSYSTEMS = {"windows": 2, "console": 3}
_WITHOUT_EFFECT = frozenset(
    {"nologo", "nodefaultlib", "machine:x64", "machine:amd64", "manifest:no", "incremental:no"}
    | {"brepro", "nxcompat", "dynamicbase", "largeaddressaware", "fixed:no"}
)
"""Options that restate a default, or change nothing that a program can observe."""


class Option(NamedTuple):
    name: str
    value: str


class Input(NamedTuple):
    name: str
    is_whole: bool = False


@dataclass
class Command:
    folder: Path = Path()
    is_gnu: bool = False
    """The link is translated for GNU ld. That linker may drop any unreachable section, and not only
    COMDATs. Its stubs and tables for delay loading are ordinary inputs, which dlltool makes."""
    output: str = ""
    inputs: list[Input] = field(default_factory=list)
    is_dll: bool = False
    entry: str | None = None
    """None under /noentry."""
    import_library: str | None = None
    module_name: str | None = None
    """The name that a `.def` file gives the module."""
    exports: list[Export] = field(default_factory=list)
    included: list[str] = field(default_factory=list)
    delayed: list[str] = field(default_factory=list)
    """The DLLs of /delayload. They are in lower case, since Windows ignores case in file names."""
    alternates: dict[str, str] = field(default_factory=dict)
    common_alignments: dict[str, int] = field(default_factory=dict)
    base: int | None = None
    is_fixed: bool = False
    subsystem: int | None = None
    drops_unreachable: bool = True
    folds: bool = True
    allows_duplicates: bool = False
    restated: set[str] = field(default_factory=set)
    """The options, such as `nxcompat`, that only insist on a default."""

    @property
    def name(self) -> str:
        """The name under which other modules import from it."""
        return self.module_name or Path(self.output).name


def as_option(word: str) -> Option | None:
    """None for a file name, such as `main.o` or `/a/b.o`."""
    found = re.fullmatch(r"[-/]([^/:.]+)(?::(.*))?", word, re.DOTALL)
    return Option(found[1].lower(), found[2] or "") if found else None


def is_without_effect(option: Option) -> bool:
    return f"{option.name}:{option.value.lower()}".rstrip(":") in _WITHOUT_EFFECT


def parse_command(arguments: Iterable[str], read: Read, is_gnu: bool = False) -> Command:
    command, has_entry = Command(is_gnu=is_gnu), True
    for word in arguments:
        match as_option(word):
            case None if word.startswith(("-", "@")):
                raise Unsupported(f"the option {word}")
            case None:
                command.inputs.append(Input(word))
            case ("wholearchive", name) if name:
                command.inputs.append(Input(name, is_whole=True))
            case ("noentry", ""):
                has_entry = False
            case ("def", name):
                if (text := read(name)) is None:
                    raise LinkFailed(not_found(f"there is no file {name}"))
                if is_gnu and re.search(rb"(?m)^[ \t]*[^;\s].*;", text):
                    raise Unsupported(f"a comment that shares a line of {name}, as GNU ld has none")
                command.module_name, exports = parse_def(name, text.decode(errors="replace"))
                command.exports += exports
            case Option() as option if not _apply(command, option):
                raise Unsupported(f"the option {word}")
    if not has_entry and (command.entry or not command.is_dll):
        raise Unsupported("/noentry, other than for a DLL with no /entry")
    if command.is_fixed and command.restated & {"fixed", "dynamicbase"}:
        raise Unsupported("/fixed, with an option that contradicts it")
    if has_entry and not command.entry:
        command.entry = "_DllMainCRTStartup" if command.is_dll else "mainCRTStartup"
    return command


def apply_directives(command: Command, file: CoffFile) -> None:
    for word in _directives(file):
        option = as_option(word)
        known = ("export", "include", "alternatename", "aligncomm")
        if option is None or option.name not in known or not _apply(command, option):
            raise Unsupported(f"the directive {word} in {file.name}")


def _directives(file: CoffFile) -> Iterator[str]:
    for section in (section for section in file.sections if section.name == ".drectve"):
        text = section.data.decode("utf-8-sig", errors="replace")
        yield from (w.replace('"', "") for w in re.findall(r'(?:"[^"]*"|, |[^\s\0"])+', text))


def _apply(command: Command, option: Option) -> bool:
    """False if the option is not known."""
    lowered = option.value.lower()
    match option:
        case ("out", name):
            command.output = name
        case ("implib", name):
            command.import_library = name
        case ("dll", ""):
            command.is_dll = True
        case ("entry", name) if name:
            command.entry = name
        case ("export", text):
            command.exports.append(parse_export(text))
        case ("include", name) if name:
            command.included.append(name)
        case ("delayload", _):
            command.delayed.append(lowered)
        case ("alternatename", pair) if re.fullmatch("[^=]+=[^=]+", pair):
            command.alternates.setdefault(*pair.split("="))
        case ("aligncomm", text) if found := re.fullmatch(r"(.+), ?([0-9]{1,2})", text):
            known = command.common_alignments.get(found[1], 1)
            command.common_alignments[found[1]] = max(known, 1 << int(found[2]))
        case ("base", _) if re.fullmatch(r"0x[0-9a-f]{1,12}|[1-9][0-9]{0,14}", lowered):
            command.base = int(lowered, 0)
            if not is_usable_base(command.base):
                raise Unsupported(f"/base:{option.value}, at which no image can be loaded")
        case ("fixed", ""):
            command.is_fixed = True
        case ("subsystem", _) if lowered in SUBSYSTEMS:
            command.subsystem = SUBSYSTEMS[lowered]
        case ("force", _) if lowered == "multiple":
            command.allows_duplicates = True
        case ("opt", _) if set(lowered.split(",")) <= {"ref", "noref", "icf", "noicf"}:
            for word in lowered.split(","):
                kind = "folds" if word.endswith("icf") else "drops_unreachable"
                setattr(command, kind, not word.startswith("no"))
        case _ if is_without_effect(option):
            command.restated.add(option.name)
        case _:
            return False
    return True
