"""The scalar types of the spec format, and the base class of its records.

YAML would read `on` as true and `010` as eight, and both are fine names for a symbol. So every
scalar arrives here as text, and becomes a number or a flag only where the format asks for one.
"""

import difflib
import shlex
from collections.abc import Collection
from typing import Annotated, Any, ClassVar, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator


class Misstated(ValueError):
    """An error in a record. `where` is the path to the faulty key, so that its line can be
    given."""

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where = where


def unknown(what: str, word: str, known: Collection[str]) -> str:
    """Word the error for an unknown name, with the closest known one or a list of them all."""
    by_lower = {name.lower(): name for name in known}
    stems = sorted((name for name in by_lower if word.lower().startswith(name)), key=len)[-1:]
    close = stems or difflib.get_close_matches(word.lower(), by_lower, n=1)
    if close:
        return f"unknown {what} `{word}`; did you mean `{by_lower[close[0]]}`?"
    listed = f"; expected one of: {', '.join(known)}" if 0 < len(known) <= 24 else ""
    return f"unknown {what} `{word}`{listed}"


class Record(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", defer_build=True)

    STATES_ONE_OF: ClassVar[tuple[str, ...]] = ()
    """The record must have at least one of these keys, or it would check nothing."""
    LACKS: ClassVar[tuple[str, ...]] = ()
    """The keys of ELF specs that do not apply in this record's format."""

    @model_validator(mode="before")
    @classmethod
    def _knows_its_keys(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        for key in data:
            if key in cls.LACKS:
                raise Misstated(f"`{key}` cannot be stated in this `format`", key)
            if key not in cls.model_fields:
                raise Misstated(unknown("key", str(key), cls.model_fields), key)
        return data

    @model_validator(mode="after")
    def _states_something(self) -> Self:
        if self.STATES_ONE_OF and self.model_fields_set.isdisjoint(self.STATES_ONE_OF):
            keys = (key for key in self.STATES_ONE_OF if key not in self.LACKS)
            raise ValueError(f"this checks nothing; give any of: {', '.join(keys)}")
        return self


class Statement(Record):
    """A record in which every key is a fact, so that any one of them is enough."""

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        cls.STATES_ONE_OF = tuple(cls.model_fields)


def _number(value: object) -> int:
    if type(value) is int:
        return value
    if isinstance(value, str) and value.isascii() and len(value) < 80:
        try:
            return int(value, 0)
        except ValueError:
            raise ValueError(f"`{value}` is not a number such as 12 or 0x1f") from None
    raise ValueError("expected a number such as 12 or 0x1f")


def _flag(value: object) -> bool:
    if isinstance(value, bool):
        return value
    if str(value).lower() not in ("true", "false"):
        raise ValueError("expected true or false")
    return str(value).lower() == "true"


def _words(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


def _check_option(text: str) -> str:
    if not "".join(shlex.split(text)).startswith("-"):
        raise ValueError(
            f"`{text}` is not an option; keep an option with its value, as in `-z now`"
        )
    return text


def one_or_more(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _no_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("a NUL character is not allowed here")
    return text


def one_of(what: str, known: Collection[str]) -> AfterValidator:
    def check(word: str) -> str:
        if word not in known:
            raise ValueError(unknown(what, word, known))
        return word

    return AfterValidator(check)


def keyword(what: str, known: Collection[str]) -> tuple[AfterValidator, WithJsonSchema]:
    """Like `one_of`, but the schema also lists the words."""
    return one_of(what, known), WithJsonSchema({"type": "string", "enum": list(known)})


def or_just_one(item: Any) -> BeforeValidator:
    """Accept a single item in place of a list of one."""
    return BeforeValidator(one_or_more, json_schema_input_type=list[item] | item)


# An editor reads YAML in the usual way, so to the schema `1` and `on` are not strings.
SCALAR: dict[str, Any] = {"type": ["string", "number", "boolean", "null"]}
SCALARS = WithJsonSchema({"anyOf": [SCALAR, {"type": "array", "items": SCALAR}]})

Number = Annotated[int, BeforeValidator(_number)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_number)]
Byte = Annotated[int, Field(ge=0, le=255), BeforeValidator(_number)]
Ordinal = Annotated[int, Field(gt=0), BeforeValidator(_number)]
Flag = Annotated[bool, BeforeValidator(_flag)]
Text = Annotated[str, WithJsonSchema(SCALAR)]
Word = Annotated[Text, AfterValidator(_no_nul)]
Name = Annotated[str, Field(min_length=1), AfterValidator(_no_nul), WithJsonSchema(SCALAR)]
_Option = Annotated[Name, AfterValidator(_check_option)]
Options = Annotated[tuple[_Option, ...], BeforeValidator(one_or_more), SCALARS]
Names = Annotated[tuple[Name, ...], Field(min_length=1), BeforeValidator(one_or_more), SCALARS]
Words = Annotated[tuple[Word, ...], BeforeValidator(_words), SCALARS]
"""A command's words: a list, or one line that is split as a shell would, with no expansion."""

NOT_EMPTY = Field(min_length=1)
CAPITALS = r"[A-Z][A-Z0-9_]*"
"""The pattern of a word that a matrix replaces."""
