"""Parsing the requests for exports: `/export` options, and `.def` files.

A DLL exports nothing by default. `__declspec(dllexport)` makes the compiler put an `/export` option
into the object's .drectve section.
"""

import re
from typing import NamedTuple

from linkmodel.link.errors import LinkFailed, Unsupported, bad_input

_UNSUPPORTED = ("DESCRIPTION", "HEAPSIZE", "IMPORTS", "SECTIONS", "STACKSIZE", "STUB", "VERSION")
_ATTRIBUTES = ("NONAME", "DATA", "PRIVATE")


class Export(NamedTuple):
    name: str
    source: str
    """The symbol that is exported under that name. For a forwarder it is `dll.name`."""
    ordinal: int | None = None
    noname: bool = False
    is_data: bool = False
    is_private: bool = False
    """The import library leaves it out."""

    @property
    def forward(self) -> str | None:
        return self.source if self.source != self.name and "." in self.source else None

    def __str__(self) -> str:
        """As a line of a `.def` file."""
        words = [f'"{self.name}"']
        if self.source != self.name:
            words.append(f'= "{self.source}"')
        if self.ordinal is not None:
            words.append(f"@{self.ordinal}")
        flags = zip(_ATTRIBUTES, (self.noname, self.is_data, self.is_private), strict=True)
        return " ".join([*words, *(word for word, is_set in flags if is_set)])


def parse_export(text: str) -> Export:
    """The value of the option: `name[=source][,@ordinal[,NONAME]][,DATA][,PRIVATE]`."""
    names, *attributes = text.replace('"', "").split(",")
    name, _, source = names.partition("=")
    return _export(f"/export:{text}", name, source, [word.upper() for word in attributes])


def parse_def(file: str, text: str) -> tuple[str | None, list[Export]]:
    """The name that a `.def` file gives the module, and its exports."""
    name, exports, is_listing = None, [], False
    for number, line in enumerate(text.splitlines(), 1):
        where = f"{file}:{number}"
        words = re.findall(r'"[^"]*"|==?|[^\s=]+', re.sub(r"(?<=\s)@\s+", "@", line.split(";")[0]))
        if words[:1] == ["EXPORTS"]:
            is_listing, words = True, words[1:]
        if not words:
            continue
        if words[0] in _UNSUPPORTED or {"==", "BASE"} & set(words):
            raise Unsupported(f"{where}: `{line.strip()}`")
        is_naming = words[0] in ("LIBRARY", "NAME")
        words = [word.strip('"') for word in words]
        if is_naming and len(words) <= 2:
            name = words[1] if words[1:] else None
            if name is not None and "." not in name:
                name += ".dll" if words[0] == "LIBRARY" else ".exe"
            is_listing = False
        elif is_listing and words[1:2] == ["="] and words[2:]:
            exports.append(_export(where, words[0], words[2], words[3:]))
        elif is_listing:
            exports.append(_export(where, words[0], "", words[1:]))
        else:
            raise LinkFailed(bad_input(f"{where}: `{words[0]}` is not a statement"))
    return name, exports


def _export(where: str, name: str, source: str, attributes: list[str]) -> Export:
    ordinal = None
    for word in attributes:
        if re.fullmatch(r"@[0-9]{1,9}", word):
            ordinal = int(word[1:])
        elif word not in _ATTRIBUTES:
            raise Unsupported(f"{where}: the attribute `{word}` of an export")
    noname, is_data, is_private = (word in attributes for word in _ATTRIBUTES)
    if not name or not 0 < (1 if ordinal is None else ordinal) <= 0xFFFF:
        raise LinkFailed(bad_input(f"{where}: an export needs a name, and an ordinal of 16 bits"))
    if noname and ordinal is None:
        raise LinkFailed(bad_input(f"{where}: NONAME needs an ordinal"))
    return Export(name, source or name, ordinal, noname, is_data, is_private)
