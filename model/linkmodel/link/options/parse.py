"""From an `ld` command line to a Command."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from linkmodel.formats.elf.records import decode_name
from linkmodel.link.errors import LinkFailed, bad_input
from linkmodel.link.options import table
from linkmodel.link.options.command import Command, Input, Output, Reader, read_from_disk

_MOST_NESTED_FILES = 32
_TAKES_VALUE = frozenset(
    {"l", "library", "T", "script", "z", "pack-dyn-relocs", *table.VALUES, *table.SECTION_STARTS}
    | table.IGNORED_VALUES
    | table.UNKNOWN_VALUES
)
_TAKES_NONE = frozenset(
    {"(", "start-group", "push-state", "pop-state", "no-pie", *table.FLAGS, *table.POSITIONAL}
    | table.LAYOUT_FLAGS
    | table.IGNORED_FLAGS
)


def parse_command(
    arguments: Sequence[str], directory: Path, read: Reader = read_from_disk
) -> Command:
    plain = Command(directory, read)
    parser = _Parser(plain)
    words, previous = expand_response_files(arguments, plain), ""
    for word in words:
        if word.startswith("-") and word != "-":
            parser.option(word, words)
        elif previous in parser.settings["unknown"] and _is_no_file(word, plain):
            # It is the value of the unknown option before it.
            parser.options[-1] += (word,)
            parser.settings["unknown"] = (*parser.settings["unknown"][:-1], f"{previous} {word}")
        else:
            parser.inputs.append(replace(parser.position, name=word))
        previous = word
    parser.settings |= {"inputs": tuple(parser.inputs), "options": tuple(parser.options)}
    return Command(**parser.settings)


def _is_no_file(word: str, command: Command) -> bool:
    return "." not in word and command.find(word) is None


def expand_response_files(words: Sequence[str], command: Command, depth: int = 0) -> Iterator[str]:
    """`@file` stands for the words in that file."""
    for word in words:
        if not word.startswith("@") or (text := command.find(word[1:])) is None:
            yield word
        elif depth == _MOST_NESTED_FILES:
            raise LinkFailed(bad_input(f"{word} includes itself"))
        else:
            try:
                inner = shlex.split(decode_name(text))
            except ValueError as error:
                raise LinkFailed(bad_input(f"cannot read {word}: {error}")) from None
            yield from expand_response_files(inner, command, depth + 1)


def _split(word: str, rest: Iterator[str]) -> tuple[str, str | None, tuple[str, ...]]:
    """An option's name, its value, and its words as typed. An unknown option's name is empty."""
    name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
    if name.startswith("o") and not word.startswith("--") and word != "-o":
        return "o", word[2:], (word,)  # `-output` is `-o utput`.
    if not equals and name in _TAKES_NONE:
        return name, None, (word,)
    if equals and len(name) > 1 and name in _TAKES_VALUE:
        return name, value, (word,)
    if not equals and name in _TAKES_VALUE:
        following = next(rest, None)
        if following is None:
            raise LinkFailed(bad_input(f"{word} needs a value"))
        return name, following, (word, following)
    # `-lc` is `-l c`, but `-emit-foo` is more likely a long option that we do not know.
    if word[1] in _TAKES_VALUE and not re.match(r"-[eu][a-z]+[-=]|-T[a-z-]+=", word):
        return word[1], word[2:], (word,)
    return "", None, (word,)


class _Parser:
    def __init__(self, command: Command) -> None:
        self.settings: dict[str, Any] = dict(vars(command))
        self.options: list[tuple[str, ...]] = []
        self.inputs: list[Input] = []
        self.position = Input("")
        self.pushed: list[Input] = []
        self.groups = 0

    def option(self, word: str, rest: Iterator[str]) -> None:
        name, value, words = _split(word, rest)
        self.options.append(words)
        typed = " ".join(words)
        if value is None:
            self._flag(name, typed)
        elif name in ("l", "library"):
            self.inputs.append(replace(self.position, name=value, is_library=True))
        elif name in ("T", "script"):
            self.inputs.append(replace(self.position, name=value, is_script=True))
        elif name == "z":
            self._keyword(value, typed)
        elif name == "pack-dyn-relocs" and value in table.PACKINGS:
            self.settings |= table.PACKINGS[value]
        elif name in table.VALUES:
            self._store(table.VALUES[name], value, typed)
        elif name in table.SECTION_STARTS:
            section, _, address = (table.SECTION_STARTS[name] + value).rpartition("=")
            if not section:
                message = f"{typed} needs a section's name, then = and an address"
                raise LinkFailed(bad_input(message))
            start = section, _number(address, typed, is_hexadecimal=True)
            self.settings["section_starts"] += (start,)
        elif name not in table.IGNORED_VALUES:
            self._store("unknown", typed, typed)

    def _flag(self, name: str, typed: str) -> None:
        if name in table.FLAGS:
            self.settings |= table.FLAGS[name]
        elif name in table.POSITIONAL:
            self.position = replace(self.position, **table.POSITIONAL[name])
        elif name in ("(", "start-group"):
            self.groups += 1
            self.position = replace(self.position, group=self.position.group or self.groups)
        elif name == "push-state":
            self.pushed.append(self.position)
        elif name == "pop-state":
            if not self.pushed:
                raise LinkFailed(bad_input(f"{typed} has no --push-state before it"))
            self.position = replace(self.pushed.pop(), group=self.position.group)
        elif name == "no-pie":
            if self.settings["output"] is Output.PIE:
                self.settings["output"] = Output.PROGRAM
        elif name not in table.IGNORED_FLAGS:
            self._store("layout_options" if name in table.LAYOUT_FLAGS else "unknown", typed, typed)

    def _keyword(self, keyword: str, typed: str) -> None:
        name, _, value = keyword.partition("=")
        if keyword in table.Z_FLAGS:
            self.settings |= table.Z_FLAGS[keyword]
        elif name in table.Z_VALUES:
            self._store(table.Z_VALUES[name], value, typed)
        elif keyword in table.Z_DYNAMIC_FLAGS:
            self._store("dynamic_flags", keyword, typed)
        elif keyword in table.Z_FEATURES:
            self._store("forced_features", table.Z_FEATURES[keyword], typed)
        else:
            self._store("layout_options" if name in table.Z_LAYOUT else "unknown", typed, typed)

    def _store(self, field: str, value: str, typed: str) -> None:
        if isinstance(self.settings[field], tuple):
            self.settings[field] += (value,)
        elif field in table.NUMBERS:
            self.settings[field] = _number(value, typed, is_hexadecimal="Ttext" in typed)
        elif value not in table.ONE_OF.get(field, (value,)):
            self._store("unknown", typed, typed)
        else:
            self.settings[field] = None if (field, value) == ("build_id", "none") else value


def _number(text: str, typed: str, is_hexadecimal: bool) -> int:
    """Some options take a hexadecimal number even without 0x."""
    hexadecimal = "0*[0-9a-fA-F]{1,16}"
    plain = hexadecimal if is_hexadecimal else "[0-9]{1,20}"
    if not re.fullmatch(f"0[xX]{hexadecimal}|{plain}", text):
        raise LinkFailed(bad_input(f"{typed} needs a number of at most 64 bits"))
    if is_hexadecimal or text[1:2] in ("x", "X"):
        return int(text, 16)
    return int(text, 8 if re.fullmatch("0[0-7]+", text) else 10)
