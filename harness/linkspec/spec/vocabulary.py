"""The names that a spec uses for ELF's constants. They are readelf's names, in lower case."""

import re
import signal
from collections.abc import Mapping

from pydantic import AfterValidator

from linkmodel.arch import ARCHES
from linkmodel.arch.table import Arch, DynamicTypes, Operand
from linkmodel.formats.elf.abi import DF, DF_1, DT, ET, PF, PT, SHF, SHT, STB, STT, STV
from linkspec.spec.values import unknown

MACHINES = tuple(ARCHES)

FILE_TYPES = {kind.name.lower(): kind for kind in ET}
SECTION_TYPES = {kind.name.lower(): kind for kind in SHT if kind}
SEGMENT_TYPES = {kind.name.lower(): kind for kind in PT if kind}
SYMBOL_TYPES = {kind.name.lower().removeprefix("gnu_"): kind for kind in STT}
BINDINGS = {kind.name.lower().removeprefix("gnu_"): kind for kind in STB}
VISIBILITIES = {kind.name.lower(): kind for kind in STV}
SIGNALS = tuple(signal.Signals.__members__)

SECTION_FLAGS = {
    "W": SHF.WRITE,
    "A": SHF.ALLOC,
    "X": SHF.EXECINSTR,
    "M": SHF.MERGE,
    "S": SHF.STRINGS,
    "I": SHF.INFO_LINK,
    "L": SHF.LINK_ORDER,
    "G": SHF.GROUP,
    "T": SHF.TLS,
    "C": SHF.COMPRESSED,
    "R": SHF.GNU_RETAIN,
    "l": SHF.X86_64_LARGE,
    "E": SHF.EXCLUDE,
}
SEGMENT_FLAGS = {"R": PF.R, "W": PF.W, "X": PF.X}

TAGS = {tag.name.lower(): tag for tag in DT if tag}
STRING_TAGS = ("needed", "soname", "rpath", "runpath")
FLAG_TAGS: dict[str, dict[str, int]] = {
    "flags": {flag.name.lower(): flag for flag in DF},
    "flags_1": {flag.name.lower(): flag for flag in DF_1},
}


def letters_of(flags: Mapping[str, int]) -> AfterValidator:
    def check(letters: str) -> str:
        for letter in letters:
            if letter not in flags:
                raise ValueError(f"unknown flag `{letter}`; the letters are {''.join(flags)}")
        return letters

    return AfterValidator(check)


_OPERAND_ROLES = {"call": Operand.CALL, "got_slot": Operand.GOT_SLOT}
RELOCATION_ROLES = (*DynamicTypes._fields, *_OPERAND_ROLES)
"""CPU-independent names for kinds of relocation, with which one spec can serve every CPU."""


def relocation_types(word: str, arch: Arch) -> set[int]:
    """Return the relocation types that a role, or an ABI's name for a type, stands for."""
    if word in DynamicTypes._fields:
        return {getattr(arch.dynamic, word)}
    if word in _OPERAND_ROLES:
        return {n for n, row in arch.relocations.items() if row.operand is _OPERAND_ROLES[word]}
    return {number for number, name in arch.relocation_names.items() if name == word}


def check_relocation_type(name: str) -> str:
    known = [each for arch in ARCHES.values() for each in arch.relocation_names.values()]
    if name not in known and name not in RELOCATION_ROLES:
        raise ValueError(unknown("relocation type", name, [*known, *RELOCATION_ROLES]))
    return name


def check_export(value: object) -> object:
    if str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    if isinstance(value, str) and re.fullmatch("@@?[^@]+", value):
        return value
    raise ValueError("expected true, false or a version such as '@@V2' or '@V1'")


def check_hex(digits: str) -> str:
    if not re.fullmatch(r"\s*([0-9a-fA-F]{2}\s*)+", digits, re.ASCII):
        raise ValueError("expected pairs of hexadecimal digits, such as `e8 00`")
    return digits


def tag_complaint(tag: str, value: str) -> str | None:
    if value in ("present", "absent") or tag in STRING_TAGS:
        return None
    if tag not in FLAG_TAGS:
        return f"`{tag}` can only be `present` or `absent`"
    strange = [word for word in value.split() or [value] if word not in FLAG_TAGS[tag]]
    return unknown("flag", strange[0], FLAG_TAGS[tag]) if strange else None
