"""Parsing an ld64 command line. Any option that is not listed here makes the link Unsupported."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from linkmodel.link.errors import LinkFailed, Unsupported, bad_input
from linkmodel.macho.abi import MH

_NO_VALUE = """-dylib -bundle -execute -dynamic -pie -no_pie -dead_strip -dead_strip_dylibs
    -all_load -flat_namespace -twolevel_namespace -export_dynamic -fixup_chains -no_fixup_chains
    -init_offsets -data_const -no_data_const -no_uuid -x -S -w -demangle -no_deduplicate -Z
    -adhoc_codesign -no_adhoc_codesign -no_function_starts -ignore_optimization_hints -O0 -O1 -O2
    -headerpad_max_install_names -search_paths_first --icf=none --icf=safe --icf=all
    --deduplicate-strings --no-deduplicate-strings"""
_ONE_VALUE = """-o -arch -e -u -U -undefined -install_name -dylib_install_name -rpath -L -headerpad
    -exported_symbol -unexported_symbol -exported_symbols_list -unexported_symbols_list -order_file
    -current_version -compatibility_version -map -pagezero_size"""
VALUES = (
    dict.fromkeys(_NO_VALUE.split(), 0)
    | dict.fromkeys(_ONE_VALUE.split(), 1)
    | {"-platform_version": 3}
)
"""How many words each option takes."""
_FILE_OPTIONS = {
    "-force_load": "whole",
    "-weak_library": "weak",
    "-reexport_library": "reexport",
    "-needed_library": "needed",
}
_SEARCH_OPTIONS = {"-weak-l": "weak", "-reexport-l": "reexport", "-needed-l": "needed", "-l": ""}
_NOT_LIBRARIES = ("-lto_", "-lazy", "-load_", "-ld_")


class Input(NamedTuple):
    name: str
    mode: str = ""
    """`whole`, `weak`, `reexport` or `needed`."""
    is_searched: bool = False


@dataclass(frozen=True)
class Command:
    options: tuple[tuple[str, ...], ...]
    inputs: tuple[Input, ...]
    versions: tuple[int, ...]
    """A dylib's current version, and the oldest with which it is compatible."""
    oldest_system: int | None
    """The first version of -platform_version."""

    def values(self, *names: str) -> list[str]:
        return [option[1] for option in self.options if option[0] in names]

    def last(self, *names: str) -> str | None:
        """The one of these options that was given last."""
        return next((option[0] for option in reversed(self.options) if option[0] in names), None)

    def has(self, *names: str) -> bool:
        return self.last(*names) is not None

    @property
    def output(self) -> str:
        return ["a.out", *self.values("-o")][-1]

    @property
    def type(self) -> MH:
        return MH[(self.last("-dylib", "-bundle", "-execute") or "-execute")[1:].upper()]

    @property
    def entry(self) -> str | None:
        return ["_main", *self.values("-e")][-1] if self.type is MH.EXECUTE else None

    @property
    def install_name(self) -> str:
        return [self.output, *self.values("-install_name", "-dylib_install_name")][-1]

    @property
    def is_flat(self) -> bool:
        return self.last("-flat_namespace", "-twolevel_namespace") == "-flat_namespace"

    @property
    def folds(self) -> bool:
        return self.last("--icf=none", "--icf=safe", "--icf=all") not in (None, "--icf=none")

    def may_leave_undefined(self, name: str) -> bool:
        treatment = ["error", *self.values("-undefined")][-1]
        if treatment not in ("error", "dynamic_lookup") and not self.is_flat:
            raise Unsupported(f"-undefined {treatment} without -flat_namespace")
        return treatment != "error" or name in self.values("-U")


def pack_version(text: str) -> int:
    """Packs X.Y.Z into fields of 16, 8 and 8 bits."""
    found = re.fullmatch(r"(\d{1,5})(?:\.(\d{1,3}))?(?:\.(\d{1,3}))?", text, re.ASCII)
    major, minor, patch = map(int, found.groups("0")) if found else (1 << 16, 0, 0)
    if major >> 16 or minor >> 8 or patch >> 8:
        raise Unsupported(f"the version {text}")
    return major << 16 | minor << 8 | patch


def parse_command(arguments: Sequence[str]) -> Command:
    options, inputs = [], []
    words = list(reversed(arguments))

    def take(option: str, count: int) -> list[str]:
        if len(words) < count:
            raise LinkFailed(bad_input(f"{option} lacks a value"))
        return [words.pop() for _ in range(count)]

    while words:
        word = words.pop()
        prefix = next((prefix for prefix in _SEARCH_OPTIONS if word.startswith(prefix)), None)
        if word in VALUES:
            options.append((word, *take(word, VALUES[word])))
        elif word in _FILE_OPTIONS:
            inputs.append(Input(take(word, 1)[0], _FILE_OPTIONS[word]))
        elif word.startswith("-L"):
            options.append(("-L", word[2:]))
        elif prefix and word != prefix and not word.startswith(_NOT_LIBRARIES):
            inputs.append(Input(word.removeprefix(prefix), _SEARCH_OPTIONS[prefix], True))
        elif word.startswith(("-", "@")):
            raise Unsupported(f"the option {word}")
        else:
            inputs.append(Input(word))
    last = {name: values for name, *values in options}
    own = (last.get(f"-{which}_version", ["0"])[0] for which in ("current", "compatibility"))
    platform = last.get("-platform_version")
    system = pack_version(platform[1]) if platform else None
    return Command(tuple(options), tuple(inputs), tuple(map(pack_version, own)), system)
