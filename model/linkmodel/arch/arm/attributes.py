"""`.ARM.attributes`: what an object needs of the CPU, and how it passes arguments.

The tags are those of the addenda to Arm's ABI. A tag that an object leaves out has the value zero.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from linkmodel.formats.attributes import Attributes, read_attributes, write_attributes
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.errors import FormatError

SECTION, _VENDOR = ".ARM.attributes", "aeabi"


class Tag(IntEnum):
    CPU_raw_name = 4
    CPU_name = 5
    CPU_arch = 6
    CPU_arch_profile = 7
    FP_arch = 10
    ABI_FP_number_model = 23
    ABI_align_preserved = 25
    ABI_VFP_args = 28
    compatibility = 32


# The values of Tag_CPU_arch. Each later one has all that the earlier have, but for the M profile.
_V4T, _V5T, _V6KZ, _V6T2, _V6K, _V7, _V6_M, _V6S_M, _V7E_M = 2, 3, 7, 8, 9, 10, 11, 12, 13
_V8, _V8_M_BASE, _V8_M_MAIN, _V8_1_M_MAIN = 14, 16, 17, 21
_BASELINES = (_V6_M, _V6S_M, _V8_M_BASE)
_ONLY_M = (*_BASELINES, _V7E_M, _V8_M_MAIN, _V8_1_M_MAIN)
_FP_UNITS = ((0, 0), (1, 16), (2, 16), (3, 32), (3, 16), (4, 32), (4, 16), (8, 32), (8, 16))
"""By Tag_FP_arch: the version, and the number of registers."""
IN_CORE_REGISTERS, IN_VFP_REGISTERS, _IN_EITHER = 0, 1, 3
"""The values of Tag_ABI_VFP_args, which says where floating-point arguments are passed."""


class Profile(NamedTuple):
    """The instructions that a linker may use in one link. By default it may use all."""

    has_arm: bool = True
    has_bx: bool = True
    has_blx: bool = True
    """On such a CPU, a load into the pc changes state too."""
    has_long_calls: bool = True
    """Thumb's BL reaches 16 MiB, and not 4."""
    has_movw: bool = True
    """Such a CPU also has MOVT and B.W."""
    has_thumb2: bool = True
    is_v7: bool = True
    """In Arm state, arithmetic on the pc changes state too."""


def _kinds(tag: int) -> tuple[type[int] | type[str], ...]:
    if tag == Tag.compatibility:
        return int, str
    is_text = tag in (Tag.CPU_raw_name, Tag.CPU_name) or (tag > Tag.compatibility and tag % 2)
    return (str,) if is_text else (int,)


@lru_cache(maxsize=256)  # Most objects of a link say the same.
def _numbers(data: bytes) -> Mapping[int, int]:
    attributes = read_attributes(data, _VENDOR, _kinds)
    return {tag: value for tag, value in attributes.items() if isinstance(value, int)}


def numbers(name: str, data: bytes) -> Mapping[int, int]:
    """The attributes whose values are numbers. The others are names, which decide nothing."""
    try:
        return _numbers(data)
    except FormatError as error:
        raise type(error)(f"{name}: {error}") from None


def stated_by(objects: Iterable[ElfFile]) -> list[Mapping[int, int]]:
    """The objects' attributes. A damaged section is left out, as another check reports it."""
    stated = []
    for file in objects:
        for section in file.sections:
            if section.name == SECTION:
                with suppress(FormatError):
                    stated.append(numbers(file.name, section.data))
    return stated


def profile_of(stated: Sequence[Mapping[int, int]]) -> Profile:
    """The program needs every feature that any of its objects needs, so the linker may use them."""
    versions = {each[Tag.CPU_arch] for each in stated if Tag.CPU_arch in each}
    if not versions:
        return Profile()
    letters = {chr(each.get(Tag.CPU_arch_profile, 0) % 128) for each in stated}
    is_for_microcontroller = "M" in letters or not versions.isdisjoint(_ONLY_M)
    recent = {version for version in versions if version == _V6T2 or version >= _V7}
    has_thumb2 = bool(recent.difference(_BASELINES))
    return Profile(
        has_arm=not is_for_microcontroller or not letters.isdisjoint("ARS"),
        has_bx=max(versions) >= _V4T,
        has_blx=max(versions) >= _V5T,
        has_long_calls=bool(recent),
        has_movw=has_thumb2 or _V8_M_BASE in versions,
        has_thumb2=has_thumb2,
        is_v7=max(versions) >= _V7,
    )


def has_secure_state(stated: Sequence[Mapping[int, int]]) -> bool | None:
    """Whether the objects are for Armv8-M or later. None if none of them says what it is for."""
    versions = {each[Tag.CPU_arch] for each in stated if Tag.CPU_arch in each}
    return not versions.isdisjoint((_V8_M_BASE, _V8_M_MAIN, _V8_1_M_MAIN)) if versions else None


def float_conventions(stated: Sequence[Mapping[int, int]]) -> set[int]:
    """The conventions that the objects use. Code without floating-point numbers uses none."""
    users = (each for each in stated if Tag.ABI_FP_number_model in each or Tag.ABI_VFP_args in each)
    return {each.get(Tag.ABI_VFP_args, IN_CORE_REGISTERS) for each in users} - {_IN_EITHER}


def merge_attributes(sections: Sequence[tuple[str, bytes]]) -> bytes:
    """For most tags a higher value asks for more, and the output needs the most."""
    stated = [numbers(name, data) for name, data in sections]
    merged: Attributes = {}
    for tag in sorted({tag for each in stated for tag in each}):
        merged[tag] = _merge(tag, {each.get(tag, 0) for each in stated})
    conventions = float_conventions(stated)
    if len(conventions) > 1:
        raise FormatError("some objects pass floating-point arguments in VFP registers, some not")
    merged[Tag.ABI_VFP_args] = max(conventions, default=IN_CORE_REGISTERS)
    return write_attributes(_VENDOR, {tag: value for tag, value in merged.items() if value})


def _merge(tag: int, values: set[int]) -> int:
    if tag == Tag.CPU_arch:
        return _merge_versions(values)
    if tag == Tag.CPU_arch_profile:  # `S` stands for either of `A` and `R`.
        letters = values - {0, ord("S")} if ord("M") not in values else values - {0}
        if len(letters) > 1:
            raise FormatError(f"the objects are for {len(letters)} profiles of the architecture")
        return max(letters or values)
    if tag == Tag.FP_arch and max(values) < len(_FP_UNITS):
        units = [_FP_UNITS[value] for value in values]
        return _FP_UNITS.index((max(units)[0], max(registers for _, registers in units)))
    return min(values) if tag == Tag.ABI_align_preserved else max(values)


def _merge_versions(versions: set[int]) -> int:
    if _V8_M_BASE in versions and not versions.isdisjoint((_V7, _V7E_M)):
        raise FormatError("some objects are for Armv8-M Baseline, and some for Armv7")
    if max(versions) <= _V6S_M and (
        _V7 in versions or (_V6T2 in versions and max(versions) > _V6T2)
    ):
        return _V7
    if max(versions) == _V6T2 and _V6KZ in versions:
        return _V7
    return _V6KZ if max(versions) == _V6K and _V6KZ in versions else max(versions)


def compare_attributes(
    sections: Sequence[tuple[str, bytes]], output: bytes, has_libraries: bool
) -> list[str]:
    """Checks the architecture, the profile and the convention, each if only one value is right."""
    stated = [numbers(name, data) for name, data in sections]
    merged, found = _numbers(merge_attributes(sections)), _numbers(output)
    versions = {each[Tag.CPU_arch] for each in stated if Tag.CPU_arch in each}
    is_one_family = versions <= {*range(_V7 + 1), _V8} or versions <= {_V7, *_ONLY_M}
    # GNU ld merges the attributes of libraries too, which may need more.
    is_raised = has_libraries and found.get(Tag.CPU_arch, 0) > merged.get(Tag.CPU_arch, 0)
    with_floats = [each for each in stated if each.get(Tag.ABI_FP_number_model)]
    is_settled = {
        Tag.CPU_arch: (is_one_family or len(versions) == 1) and not is_raised,
        Tag.CPU_arch_profile: chr(merged.get(Tag.CPU_arch_profile, 0) % 128) in "ARM",
        Tag.ABI_VFP_args: bool(float_conventions(with_floats)),
    }
    return [
        f"has Tag_{tag.name} {found.get(tag, 0)}, and the inputs need {merged.get(tag, 0)}"
        for tag in is_settled
        if is_settled[tag] and found.get(tag, 0) != merged.get(tag, 0)
    ]
