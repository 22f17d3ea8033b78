"""A command line in the style of Microsoft's link.exe, and the options that objects add to it.

An option that the model does not know might change anything, so it makes the link Unsupported.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from linkmodel.link.errors import LinkFailed, Unsupported, bad_input, not_found
from linkmodel.pe.coff import CoffFile
from linkmodel.pe.exports import Export, parse_def, parse_export

Read = Callable[[str], bytes | None]

SUBSYSTEMS = {"windows": 2, "console": 3}
_WITHOUT_EFFECT = frozenset(
    {"nologo", "nodefaultlib", "machine:x64", "machine:amd64", "manifest:no", "incremental:no"}
    | {"brepro", "nxcompat", "dynamicbase", "largeaddressaware", "fixed:no"}
)


class Option(NamedTuple):
    name: str
    value: str


class Input(NamedTuple):
    name: str
    is_whole: bool = False


@dataclass
class Command:
    folder: Path = Path()
    output: str = ""
    inputs: list[Input] = field(default_factory=list)
    is_dll: bool = False
    entry: str | None = None
    """None under /noentry."""
    import_library: str | None = None
    module_name: str | None = None
    """What a `.def` file calls it."""
    exports: list[Export] = field(default_factory=list)
    included: list[str] = field(default_factory=list)
    delayed: list[str] = field(default_factory=list)
    """In lower case, as Windows compares the names of files."""
    alternates: dict[str, str] = field(default_factory=dict)
    common_alignments: dict[str, int] = field(default_factory=dict)
    base: int | None = None
    is_fixed: bool = False
    subsystem: int | None = None
    drops_unreachable: bool = True
    folds: bool = True
    allows_duplicates: bool = False

    @property
    def name(self) -> str:
        """By which its importers ask for it."""
        return self.module_name or Path(self.output).name


def as_option(word: str) -> Option | None:
    """`/a/b.o` is a file."""
    found = re.fullmatch(r"[-/]([^/:.]+)(?::(.*))?", word, re.DOTALL)
    return Option(found[1].lower(), found[2] or "") if found else None


def is_without_effect(option: Option) -> bool:
    return f"{option.name}:{option.value.lower()}".rstrip(":") in _WITHOUT_EFFECT


def parse_command(arguments: Iterable[str], read: Read) -> Command:
    command, has_entry = Command(), True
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
                command.module_name, exports = parse_def(name, text.decode(errors="replace"))
                command.exports += exports
            case Option() as option if not _apply(command, option):
                raise Unsupported(f"the option {word}")
    if not has_entry and (command.entry or not command.is_dll):
        raise Unsupported("/noentry, other than for a DLL with no /entry")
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
        case ("base", number):
            if not re.fullmatch(r"0x[0-9a-f]{1,12}0000", lowered):
                raise LinkFailed(bad_input(f"/base:{number} is not a hexadecimal multiple of 64K"))
            command.base = int(number, 16)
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
        case _:
            return is_without_effect(option)
    return True
