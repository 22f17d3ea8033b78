"""Parses an `ld` command line into a Command."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from linkmodel.formats.elf.abi import ELF_MAGIC
from linkmodel.formats.elf.records import decode_name
from linkmodel.link.errors import LinkFailed, Unsupported, bad_input
from linkmodel.link.options.command import Command, Input, Output, Reader, read_from_disk
from linkmodel.link.options.rows import BadValue, Given, Row, Step, UnknownValue, text
from linkmodel.link.options.spelling import row_of, take_option

_MOST_NESTED_FILES = 32
# In a response file a backslash escapes any character, even within quotes.
_WORD = r"""(?s)(?:\\.?|"(?:\\.?|[^"\\])*+"|'(?:\\.?|[^'\\])*+'|[^\s"'\\]++)++|["']"""
_QUOTING = r"""(?s)\\(.?)|(["'])((?:\\.?|(?!\2)[^\\])*+)\2"""
_PLAIN_REMAP = r"[^=\s{\\]+=[^=\s]+"
"""Linkers differ on any other form of a rule of `--remap-inputs`."""


def parse_command(
    arguments: Sequence[str], directory: Path, read: Reader = read_from_disk
) -> Command:
    plain = Command(directory, read)
    parser = _Parser(plain)

    def is_input(word: str) -> bool:
        return bool(re.search(r"\.(o|a|so)(\.|$)", word)) or plain.find(word) is not None

    words = deque(expand_response_files(arguments, plain))
    while words:
        word = words.popleft()
        if word.startswith("-") and word != "-":
            parser.option(take_option(word, words, is_input))
        else:
            parser.add_input(word)
    return parser.finish()


def expand_response_files(words: Sequence[str], command: Command, depth: int = 0) -> Iterator[str]:
    """`@file` stands for the words in that file."""
    for word in words:
        if not word.startswith("@") or (text := command.find(word[1:])) is None:
            yield word
        elif depth == _MOST_NESTED_FILES:
            raise LinkFailed(bad_input(f"{word} includes itself"))
        else:
            inner = re.findall(_WORD, decode_name(text), re.ASCII)
            if "'" in inner or '"' in inner:
                raise Unsupported(f"an unterminated quotation in {word}")  # Linkers differ.
            yield from expand_response_files([*map(_unquoted, inner)], command, depth + 1)


def _unquoted(word: str) -> str:
    def plain(match: re.Match[str]) -> str:
        return re.sub(r"(?s)\\(.)", r"\1", match[3]) if match[2] else match[1]

    return re.sub(_QUOTING, plain, word)


class _Parser:
    def __init__(self, command: Command) -> None:
        self.plain = command
        self.settings: dict[str, Any] = dict(vars(command))
        self.given: list[Given] = []
        self.inputs: list[Input] = []
        self.position = Input("")
        """The positional options that are in force."""
        self.pushed: list[Input] = []
        self.groups = self.open_groups = 0
        self.bad_values: dict[str, str] = {}
        """An error message for each option whose value is invalid, by the option's name."""

    def add_input(self, name: str, **kind: Any) -> None:
        files = {file for glob, file in self.settings["remaps"] if fnmatchcase(name, glob)}
        if len(files) > 1:
            raise Unsupported(f"--remap-inputs, with several files for {name}")
        if files and not kind:
            name = files.pop()
            if name == "/dev/null":  # It stands for no input.
                return
        self.inputs.append(replace(self.position, name=name, **kind))
        if self.position.is_lazy and self.position.whole_archive:
            self._set("unknown", "--whole-archive")  # Only gold applies it to such an object.

    def option(self, given: Given) -> None:
        self.given.append(given)
        if (row := row_of(given)) is None:
            self._set("unknown", given.typed)
            return
        if not any(isinstance(self.settings.get(field), tuple) for field in row.settings):
            self.bad_values.pop(given.name, None)  # lld reads only the last value.
        try:
            self._apply(row, given)
        except UnknownValue:
            self._set("unknown", given.typed)
        except BadValue as needed:
            self.bad_values.setdefault(given.name, f"{given.typed} needs {needed}")
            self._set("unknown", given.typed)

    def finish(self) -> Command:
        if self.bad_values and self.settings["query"] not in ("version", "help"):
            raise LinkFailed(*map(bad_input, self.bad_values.values()))
        if self.open_groups:
            self._set("oddities", "a --start-group or --start-lib is never closed")
        if self.settings["warn_unresolved"]:
            self._set("allow_shlib_undefined", True)
        names = (given.name for given in self.given)
        if self.settings["icf"] == "safe" and "ignore-function-address-equality" in names:
            self._set("icf", "all")
        self.settings |= {"inputs": (*self.inputs,), "given": (*self.given,)}
        return Command(**self.settings)

    def _apply(self, row: Row, given: Given) -> None:
        values = {f: each(given) if callable(each) else each for f, each in row.settings.items()}
        if kind := values.get("output"):
            self._note_change_of_kind(kind, given)
        for field, value in values.items():
            self._set(field, value)
        if row.step:
            self._take_step(row.step, given)

    def _note_change_of_kind(self, new: Output, given: Given) -> None:
        """Notes a second kind of output. Some linkers refuse that, and not all let the last one
        win."""
        old = self.settings["output"]
        if old not in (new, Output.PROGRAM):
            self._set("oddities", f"{given.typed} contradicts an earlier option")
            if (old, new) != (Output.PIE, Output.SHARED):
                self._set("unknown", given.typed)

    def _set(self, field: str, value: Any) -> None:
        """Sets a field of the command, or else a positional option. A tuple field collects
        values."""
        if field not in self.settings:
            self.position = replace(self.position, **{field: value})
        elif isinstance(self.settings[field], tuple):
            self.settings[field] += (value,)
        else:
            self.settings[field] = value

    def _remap_rules(self, given: Given) -> list[str]:
        if given.name == "remap-inputs":
            return [text(given)]
        if self.plain.find(text(given)) is None:
            raise UnknownValue
        return self.plain.names_listed_in(text(given))

    def _take_step(self, step: Step, given: Given) -> None:
        match step:
            case Step.LIBRARY:
                self.add_input(text(given), is_library=True)
            case Step.SCRIPT:
                self.add_input(text(given), is_script=True)
            case Step.JUST_SYMBOLS:
                data = self.plain.find(text(given))
                if data is None and given.name == "R":
                    self._set("rpath", text(given))
                elif data and data.startswith(ELF_MAGIC):
                    self.add_input(text(given), only_symbols=True)
                else:
                    raise UnknownValue
            case Step.START_GROUP | Step.START_LIB:
                if self.open_groups:
                    self._set("oddities", "a --start-group or --start-lib is nested in another")
                self.groups += 1
                self.open_groups += 1
                self._set("group", self.position.group or self.groups)
                if step is Step.START_LIB:
                    self._set("is_lazy", True)
            case Step.END_GROUP | Step.END_LIB:
                if not self.open_groups or self.position.is_lazy != (step is Step.END_LIB):
                    self._set("oddities", f"{given.typed} has no matching start")
                if step is Step.END_LIB:
                    self._set("is_lazy", False)
                self.open_groups = max(self.open_groups - 1, 0)
                if not self.open_groups:
                    self._set("group", 0)
            case Step.PUSH_STATE:
                self.pushed.append(self.position)
            case Step.POP_STATE:
                if not self.pushed:
                    raise LinkFailed(bad_input(f"{given.typed} has no --push-state before it"))
                group, is_lazy = self.position.group, self.position.is_lazy
                self.position = replace(self.pushed.pop(), group=group, is_lazy=is_lazy)
            case Step.REMAP:
                for rule in self._remap_rules(given):
                    if not re.fullmatch(_PLAIN_REMAP, rule):
                        raise UnknownValue
                    self._set("remaps", (*rule.split("="),))
            case Step.NO_PIE:
                if self.settings["output"] is Output.PIE:
                    self._set("output", Output.PROGRAM)
                elif self.settings["output"] is not Output.PROGRAM:
                    self._set("unknown", given.typed)  # To GNU ld it undoes -shared and -r too.
