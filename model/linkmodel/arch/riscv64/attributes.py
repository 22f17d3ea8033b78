"""`.riscv.attributes`: what an object needs of the CPU. The output needs all that its inputs do.

An odd tag has a string, and an even one a number.
"""

import re
from collections.abc import Sequence

from linkmodel.formats.attributes import Attributes, Incompatible, read_attributes, write_attributes
from linkmodel.formats.errors import FormatError, UnsupportedFormat

_VENDOR = "riscv"
_STACK_ALIGN, _ARCH, _UNALIGNED_ACCESS, _ATOMIC_ABI = 4, 5, 6, 14
_ANY_IF_ZERO = (8, 10, 12, _ATOMIC_ABI, 16)
"""The privileged specification's version, the mapping of atomics, and the use of x3."""
_A6C, _A6S, _A7 = 1, 2, 3
"""The mappings of atomics. A6S goes with both of the others, which do not go together."""

_EXTENSION = re.compile(r"([a-z]|[zsx][a-z0-9]*[a-z])(\d{1,9})p(\d{1,9})")
_LETTERS = "iemafdqlcbkjtpvh"

_Value = int | str


def merge_attributes(sections: Sequence[tuple[str, bytes]]) -> bytes:
    merged: Attributes = {}
    for name, data in sections:
        for tag, value in _read(name, data).items():
            both = _merge(tag, merged.get(tag, value), value)
            if both is None:
                message = f"attribute {tag} is {value}, and {merged[tag]} in an earlier file"
                error = Incompatible if _is_forbidden(tag, merged[tag], value) else FormatError
                raise error(f"{name}: {message}")
            merged[tag] = both
    return write_attributes(_VENDOR, merged)


def _is_forbidden(tag: int, old: _Value, new: _Value) -> bool:
    """Whether the psABI's merge policy makes these different values an error."""
    if tag == _STACK_ALIGN:
        return 0 not in (old, new)  # GNU ld takes zero for no value.
    return tag == _ATOMIC_ABI and {old, new} == {_A6C, _A7}


def compare_attributes(
    sections: Sequence[tuple[str, bytes]], output: bytes, has_libraries: bool
) -> list[str]:
    """The base and each extension. A linker may add those that others imply."""

    def extensions(data: bytes) -> set[str]:
        arch = str(_read("the output", data).get(_ARCH, ""))
        return {arch[:4], *(name for name, _, _ in _EXTENSION.findall(arch[4:]))} - {""}

    lost = sorted(extensions(merge_attributes(sections)) - extensions(output))
    return [f"lacks {', '.join(lost)} in Tag_RISCV_arch, which the inputs need"] if lost else []


def _merge(tag: int, old: _Value, new: _Value) -> _Value | None:
    if tag == _ARCH:
        joined = _join_extensions(str(old), str(new))  # Even a lone one must be well formed.
        return old if old == new else joined
    if old == new:
        return old
    if tag == _UNALIGNED_ACCESS or (tag in _ANY_IF_ZERO and 0 in (old, new)):
        return old or new
    if tag == _ATOMIC_ABI and _A6S in (old, new):
        return new if old == _A6S else old
    return None


def _join_extensions(old: str, new: str) -> str | None:
    """`rv64i2p0_m2p0` and so on: each extension at its latest version, in the ISA's order."""
    versions: dict[str, tuple[int, int]] = {}
    for word in (*old[4:].split("_"), *new[4:].split("_")):
        if not (found := _EXTENSION.fullmatch(word)):
            raise UnsupportedFormat(f"the RISC-V extension `{word}`")
        version = int(found[2]), int(found[3])
        versions[found[1]] = max(version, versions.get(found[1], version))
    ordered = sorted(versions, key=_rank)
    words = (f"{name}{versions[name][0]}p{versions[name][1]}" for name in ordered)
    return old[:4] + "_".join(words) if old[:4] == new[:4] else None


def _rank(name: str) -> tuple[int, int, str]:
    """Single letters, then `z` names by their second letter, then `s` names and `x` names."""
    kind = "zsx".index(name[0]) + 1 if len(name) > 1 else 0
    return kind, (_LETTERS + name).index(name[kind]) if kind < 2 else 0, name


def _read(name: str, data: bytes) -> Attributes:
    try:
        return read_attributes(data, _VENDOR, lambda tag: (str,) if tag % 2 else (int,))
    except FormatError as error:
        raise type(error)(f"{name}: {error}") from None
