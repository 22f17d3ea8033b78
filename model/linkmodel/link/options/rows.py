"""The form of a row in the table of options.

A row lists an option's spellings without their dashes, says what it does, and gives the fields of
`Command` that it sets. The end of a spelling shows how the option takes a value:

    gc-sections    none
    entry=         one, as `--entry=main` or `--entry main`; after a single letter also `-emain`
    build-id[=]    an optional one, only after `=`
    threads[?]     linkers differ, so the next word is its value unless that looks like an input
    lto-O*         the rest of the word
    icf=all        this value only

`z:now` stands for `-z now`, and `[no-]cref` for both `cref` and `no-cref`.
"""

import re
from collections.abc import Callable, Mapping
from enum import Enum, StrEnum, auto
from functools import partial
from typing import Any, NamedTuple

INTEGER = "(0[xX][0-9a-fA-F]+|0|[1-9][0-9]*)"


class Treatment(StrEnum):
    MODELLED = "modelled"
    """The plan or the audit takes it into account, so ignoring it is a finding."""
    NO_EFFECT = "no effect"
    """The loaded program means the same with it and without it."""
    UNCHECKED = "unchecked"
    """It has an effect that no check looks at, so the link is `partial` at best."""


class Step(Enum):
    """An action of the parser, for an option that does more than set a field."""

    LIBRARY = auto()
    SCRIPT = auto()
    JUST_SYMBOLS = auto()
    START_GROUP = auto()
    END_GROUP = auto()
    START_LIB = auto()
    END_LIB = auto()
    PUSH_STATE = auto()
    POP_STATE = auto()
    NO_PIE = auto()
    REMAP = auto()


class Given(NamedTuple):
    """One option of a command."""

    name: str
    """The option's name in the table, without its value. Empty if the table lacks it."""
    value: str | None
    words: tuple[str, ...]

    @property
    def typed(self) -> str:
        return " ".join(self.words)


class Row(NamedTuple):
    spellings: str
    treatment: Treatment
    says: str
    settings: Mapping[str, Any]
    """The value for each field of `Command` or `Input`: a constant, or a function of the `Given`.

    A tuple field collects all its values. For any other field, the last option counts."""
    step: Step | None = None


class UnknownValue(Exception):
    """The model does not know the value. Some linker may, so the option is unchecked."""


class BadValue(Exception):
    """The value is invalid for every linker. The message says what the option needs."""


def modelled(spellings: str, says: str, step: Step | None = None, **settings: object) -> Row:
    return Row(spellings, Treatment.MODELLED, says, settings, step)


def no_effect(spellings: str, says: str, **settings: object) -> Row:
    return Row(spellings, Treatment.NO_EFFECT, says, settings)


def layout(spellings: str, says: str) -> Row:
    """An option that chooses among equivalent layouts. `ld.linkspec` may refuse it."""
    return no_effect(spellings, says, layout_options=typed)


def unchecked(spellings: str, says: str) -> Row:
    """An option that may change anything. A finding is blamed only if it also shows without it."""
    return Row(spellings, Treatment.UNCHECKED, says, {"unknown": typed})


def unverified(spellings: str, says: str, **settings: object) -> Row:
    """An option whose own effect is not checked, and that affects no other check."""
    settings |= {"unverified": typed, "layout_options": typed}
    return Row(spellings, Treatment.UNCHECKED, says, settings)


def request(
    spellings: str, says: str, value: Callable[[Given], str] | None = None, **settings: object
) -> Row:
    """An option that asks something of the output, and leaves the plan unchanged.

    The audit looks up its check by the name of its first spelling. `ld.linkspec` refuses the option
    unless it implements it."""
    name = spellings.split()[0].rstrip("[=?]")
    settings["requests"] = partial(_request, name, value or text)
    return Row(spellings, Treatment.MODELLED, says, settings)


def _request(name: str, value: Callable[[Given], str], given: Given) -> tuple[str, str]:
    return name, value(given)


def withdraws(spellings: str, name: str, **settings: object) -> Row:
    """An option that cancels the earlier requests of this name."""
    return Row(spellings, Treatment.MODELLED, "The opposite", settings | {"requests": (name, None)})


def switch(on: str, off: str, says: str, field: str) -> tuple[Row, Row]:
    """A pair of options that set a field to True and to False."""
    settings: dict[str, Any] = {field: True}
    return modelled(on, says, **settings), modelled(off, "The opposite", None, **{field: False})


# The functions that give a field its value.


def typed(given: Given) -> str:
    return given.typed


def text(given: Given) -> str:
    return given.value or ""


def one_of(*values: str) -> Callable[[Given], str]:
    """A value from this list, or else an unknown one. The first is the default."""

    def choose(given: Given) -> str:
        if given.value is not None and given.value not in values:
            raise UnknownValue
        return given.value or values[0]

    return choose


def only(*values: str) -> Callable[[Given], str]:
    """Like `one_of`, for an option whose other values every linker refuses."""

    def choose(given: Given) -> str:
        if given.value not in (None, *values):
            raise BadValue(f"one of {', '.join(values)}")
        return given.value or values[0]

    return choose


def matching(form: str) -> Callable[[Given], str]:
    def check(given: Given) -> str:
        if not re.fullmatch(form, text(given)):
            raise UnknownValue
        return text(given)

    return check


def keyword(*values: str) -> Callable[[Given], tuple[str, str]]:
    """The name of a `-z` keyword, and its value."""
    return lambda given: (given.name.removeprefix("z:"), one_of(*values)(given))


def compiler(given: Given) -> str:
    """The compiler that a plugin belongs to. An unknown plugin may add or remove inputs."""
    name = text(given).rpartition("/")[2]
    if not name.startswith(("liblto_plugin", "LLVMgold")):
        raise UnknownValue
    return "llvm" if name.startswith("LLVM") else "gcc"


def input_format(given: Given) -> bool:
    """Whether the value of `--format` is `binary`."""
    if not text(given).startswith(("binary", "default", "elf")):
        raise UnknownValue
    return given.value == "binary"


def assignment(given: Given) -> str:
    """The value of `--defsym`. This rejects only what no linker's grammar allows."""
    _, _, expression = text(given).partition("=")
    if '"' in text(given) or "/*" in expression:
        return text(given)
    count = 1
    while count:
        expression, count = re.subn(r"\([^()]*\)", "0", expression)
    if re.search(r"[(),]|(^|[+*&|])\s*$", expression):
        raise BadValue("a name, then = and an expression")
    return text(given)


def section_alignment(given: Given) -> str:
    digits = matching(f".+={INTEGER}")(given).rpartition("=")[2]
    if int(digits, 0).bit_count() > 1:
        raise BadValue("a power of two")
    return text(given)


def section_order(given: Given) -> str:
    """The value of `--section-order`. It is unknown if it leaves the headers unloaded or its
    addresses go backwards, since a correct output may then be one that no loader accepts."""
    words = matching(rf"\s*={INTEGER}(\s+([=%]{INTEGER}|!?[\w.]\S*))*\s*")(given).split()
    addresses = [int(word[1:], 0) for word in words if word.startswith("=")]
    if {"EHDR", "PHDR"} <= {*words} and addresses == sorted(addresses):
        return " ".join(words)
    raise UnknownValue


def number(given: Given) -> int:
    return _number(text(given), is_hexadecimal=False)


def address(given: Given) -> int:
    """An address, which is hexadecimal even without 0x."""
    return _number(text(given), is_hexadecimal=True)


def section_start(given: Given) -> tuple[str, int]:
    """`-Tdata ADDRESS` is short for `--section-start=.data=ADDRESS`."""
    prefix = f".{given.name[1:]}=" if given.name.startswith("T") else ""
    section, _, start = (prefix + text(given)).rpartition("=")
    if not section:
        raise BadValue("a section's name, then = and an address")
    return section, _number(start, is_hexadecimal=True)


def _number(digits: str, is_hexadecimal: bool) -> int:
    hexadecimal = "0*[0-9a-fA-F]{1,16}"
    plain = hexadecimal if is_hexadecimal else "[0-9]{1,20}"
    if not re.fullmatch(f"0[xX]{hexadecimal}|{plain}", digits):
        raise BadValue("a number of at most 64 bits")
    if is_hexadecimal or digits[1:2] in ("x", "X"):
        return int(digits, 16)
    return int(digits, 8 if re.fullmatch("0[0-7]+", digits) else 10)
