"""Reads YAML so that every scalar stays text, every key has a line number, and no key repeats.

The data is built from the parser's events. PyYAML's constructor would silently drop a repeated key,
and would expand aliases without limit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from linkspec.spec.errors import Problem, SpecError

MAX_SIZE = 4 << 20
"""The limit on a file's size, and on the size of its data once aliases are expanded."""
MAX_VALUES = 200_000
MAX_DEPTH = 20

Where = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""


@dataclass(frozen=True)
class Document:
    data: object
    lines: dict[Where, int]

    def locate(self, where: Where) -> tuple[Where, int]:
        """Return the longest prefix of `where` that exists in the file, and its line."""
        found: Where = ()
        for step in where:
            if (*found, step) in self.lines:
                found = (*found, step)
        return found, self.lines[found]


def read_document(path: Path, text: bytes) -> Document:
    if len(text) > MAX_SIZE:
        complaint = f"a file has at most {MAX_SIZE >> 20} MiB; refer to a large source with `file`"
        raise SpecError(Problem(path, 1, complaint))
    try:
        try:
            return _Builder(path, yaml.parse(text, yaml.CBaseLoader)).document()
        except yaml.MarkedYAMLError as error:
            # libyaml wrongly refuses a block whose first line starts with a tab, as assembly does.
            if "found a tab character where an indentation" not in str(error.problem):
                raise
            return _Builder(path, yaml.parse(text, yaml.BaseLoader)).document()
    except yaml.MarkedYAMLError as error:
        raise SpecError(_syntax_problem(path, error)) from None
    except yaml.reader.ReaderError as error:
        line = text[: error.position].count(b"\n") + 1
        raise SpecError(Problem(path, line, f"this is not UTF-8 text: {error.reason}")) from None


def without_nuls(text: bytes) -> bytes:
    """Drop NUL bytes, so that ASCII words can be searched for even in UTF-16 text."""
    return text.replace(b"\0", b"")


def _syntax_problem(path: Path, error: yaml.MarkedYAMLError) -> Problem:
    message = f"bad YAML: {error.problem}"
    if error.context and error.context_mark:
        message += f" ({error.context} that starts on line {error.context_mark.line + 1})"
    if "cannot start any token" in message:
        message += "; indent with spaces, and quote text that starts with @, % or `"
    elif "mapping values are not allowed" in message:
        message += "; put a plain space after each key's colon, and quote text that has a colon"
    return Problem(path, error.problem_mark.line + 1 if error.problem_mark else 1, message)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    def __init__(self, path: Path, events: Iterator[Any]) -> None:
        self.path = path
        self.events = events
        self.lines: dict[Where, int] = {}
        self.anchors: dict[str, tuple[object, int, int]] = {}
        self.size = self.values = 0

    def refuse(self, event: Any, message: str) -> SpecError:
        return SpecError(Problem(self.path, _line(event), message))

    def document(self) -> Document:
        next(self.events)
        if isinstance(next(self.events), yaml.StreamEndEvent):
            raise SpecError(Problem(self.path, 1, "the file is empty"))
        data = self.value(next(self.events), ())
        next(self.events)
        if not isinstance(event := next(self.events), yaml.StreamEndEvent):
            raise self.refuse(event, "a second YAML document starts here; give it its own file")
        return Document(data, self.lines)

    def value(self, event: Any, where: Where) -> object:
        self.lines.setdefault(where, _line(event))
        if len(where) > MAX_DEPTH:
            raise self.refuse(event, "this is nested too deeply")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refuse(event, f"no earlier value has the anchor `{event.anchor}`")
            value, size, values = self.anchors[event.anchor]
            self.count(event, size, values)
            return value
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self.refuse(event, f"the YAML tag `{event.tag}` is not supported; remove it")
        size, values = self.size, self.values
        if isinstance(event, yaml.ScalarEvent):
            value = self.scalar(event, where)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, (*where, n)) for n, item in enumerate(self.items())]
        else:
            value = self.mapping(where)
        self.count(event, 0, 1)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.size - size, self.values - values)
        return value

    def count(self, event: Any, size: int, values: int) -> None:
        self.size += size
        self.values += values
        if self.size > MAX_SIZE or self.values > MAX_VALUES:
            raise self.refuse(event, "the file is too large once its aliases are expanded")

    def items(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def scalar(self, event: Any, where: Where) -> str:
        if not event.value and not event.style:
            what = f"`{where[-1]}`" if where and isinstance(where[-1], str) else "this"
            raise SpecError(Problem(self.path, self.lines[where], f"{what} has no value"))
        self.count(event, len(event.value), 0)
        return str(event.value)

    def mapping(self, where: Where) -> dict[str, object]:
        own: dict[str, object] = {}
        for event in self.items():
            if not isinstance(event, yaml.ScalarEvent):
                raise self.refuse(event, "a key must be plain text")
            key = event.value
            if key in own:
                first = self.lines[*where, key]
                raise self.refuse(
                    event, f"`{key}` is repeated; merge it with the one on line {first}"
                )
            self.count(event, len(key), 0)
            self.lines[*where, key] = _line(event)
            own[key] = self.value(next(self.events), (*where, key))
        return self.merge_keys(own, where)

    def merge_keys(self, own: dict[str, object], where: Where) -> dict[str, object]:
        """Apply YAML's merge key, `<<: *anchor`."""
        bases = own.pop("<<", [])
        merged: dict[str, object] = {}
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise SpecError(Problem(self.path, self.lines[*where, "<<"], "`<<` takes a map"))
            merged |= {key: value for key, value in base.items() if key not in merged}
        return merged | own
