"""Merges the objects' GNU properties into those of the output (rule structure.properties).

A property says that code supports a feature, such as IBT, or needs one, such as an ISA level. The
output supports a feature only if every object does, and needs whatever any object needs.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import EM, SHT
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.notes import PROPERTIES, pack_note, read_notes
from linkmodel.formats.elf.properties import (
    AARCH64_PAUTH,
    FEATURES,
    PROPERTY_SECTION,
    X86_ISA_1_NEEDED,
    Merge,
    is_x86,
    merge_rule,
    pack_properties,
    properties_of,
)
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import InputColumns
from linkmodel.link.options.command import Command

# The features that each `-z` option turns on, whatever the objects say, and those that it turns
# off.
_INDIRECT = "INDIRECT_EXTERN_ACCESS"
_CLAIMED = {
    "gcs=always": ("GCS",),
    "zicfiss=always": ("CFI_SS",),
    "zicfilp=unlabeled": ("CFI_LP_UNLABELED",),
    "zicfilp=func-sig": ("CFI_LP_FUNC_SIG",),
    "indirect-extern-access=always": (_INDIRECT,),
}
_DENIED = {
    "gcs=never": ("GCS",),
    "zicfiss=never": ("CFI_SS",),
    "zicfilp=unlabeled": ("CFI_LP_FUNC_SIG",),
    "zicfilp=func-sig": ("CFI_LP_UNLABELED",),
    "zicfilp=never": ("CFI_LP_UNLABELED", "CFI_LP_FUNC_SIG"),
    "indirect-extern-access=never": (_INDIRECT,),
}
_NEEDED = 0xB0008000
"""GNU_PROPERTY_1_NEEDED, whose first bit is for indirect external access."""
_ATTRIBUTES, _AARCH64_WORD = 0x70000003, 8
_SUBSECTIONS = ("aeabi_feature_and_bits", "aeabi_pauthabi")


class Properties(NamedTuple):
    merged: Mapping[int, int]
    """By property type, the most that the output may claim, after the options. No value is zero."""
    asked: Mapping[int, int]
    """The bits that options set, whatever the objects say."""
    unknown: tuple[str, ...] = ()
    """The objects' properties that cannot be merged. They are left out."""


def merge_properties(command: Command, arch: Arch, inputs: InputColumns) -> Properties:
    by_type: dict[int, list[int]] = {}
    unknown = []
    for data, files in _property_sections(arch, inputs).items():
        notes = read_notes(data, 0, len(data), arch.word_size)
        try:
            own = properties_of(notes, arch.machine, arch.word_size)
        except FormatError as error:
            unknown.append(f"{files[0]}:{PROPERTY_SECTION}, in which {error}")
            continue
        for kind, value in own.items():
            if merge_rule(arch.machine, kind):
                by_type.setdefault(kind, []).extend([value] * len(files))
            else:
                unknown.append(f"the GNU property {kind:#x} of {files[0]}")
    conflicts = [k for k, values in by_type.items() if _is_conflict(arch, k, values)]
    unknown += (f"the GNU property {kind:#x}, on which the objects disagree" for kind in conflicts)
    merged = {
        kind: _merge(merge_rule(arch.machine, kind), values, len(values) == len(inputs.objects))
        for kind, values in by_type.items()
    }
    asked = _asked(command, arch)
    merged |= {kind: merged.get(kind, 0) | bits for kind, bits in asked.items()}
    denied = _bits(arch, _chosen(command, _DENIED))
    merged = {kind: bits & ~denied.get(kind, 0) for kind, bits in merged.items()}
    merged = {kind: bits for kind, bits in merged.items() if bits and kind not in conflicts}
    return Properties(merged, asked, (*unknown,))


def _is_conflict(arch: Arch, kind: int, values: list[int]) -> bool:
    return merge_rule(arch.machine, kind) is Merge.SAME and len(set(values)) > 1


def _property_sections(arch: Arch, inputs: InputColumns) -> dict[bytes, list[str]]:
    """Groups the objects' names by their property notes, as most objects have identical ones."""
    numbers = (inputs.sections.type == SHT.NOTE.value).nonzero()[0]
    by_object: dict[int, tuple[str, bytes]] = {}
    objects = inputs.sections.file[numbers].tolist()
    for number, section in zip(objects, inputs.listed(numbers), strict=True):
        if section.name == PROPERTY_SECTION:
            _, earlier = by_object.get(number, ("", b""))
            by_object[number] = section.file, earlier + section.data
    if arch.machine == EM.AARCH64:
        for number in set(inputs.sections.file[inputs.sections.type == _ATTRIBUTES].tolist()):
            if number not in by_object:
                by_object[number] = inputs.objects[number].name, _notes_of(inputs.objects[number])
    files: dict[bytes, list[str]] = {}
    for name, data in by_object.values():
        files.setdefault(data, []).append(name)
    return files


def _notes_of(file: ElfFile) -> bytes:
    """Returns an object's property notes. On AArch64, build attributes may take their place."""
    data = b"".join(s.data for s in file.sections if s.name == PROPERTY_SECTION)
    if data or file.header.machine != EM.AARCH64:
        return data
    with suppress(FormatError):
        if stated := properties_in_attributes(file):
            return pack_note(PROPERTIES, pack_properties(stated, EM.AARCH64, _AARCH64_WORD))
    return b""


def properties_in_attributes(file: ElfFile) -> dict[int, int]:
    """What an AArch64 object's build attributes say, as GNU properties. Raises FormatError."""
    from linkmodel.formats.attributes import read_subsections

    tables = (read_subsections(s.data) for s in file.sections if s.type == _ATTRIBUTES and s.size)
    found = {name: own for table in tables for name, own in table.items()}
    features, signing = (found.get(name, {}) for name in _SUBSECTIONS)
    platform, schema = (signing.get(tag, 0) for tag in (1, 2))
    if not (isinstance(platform, int) and isinstance(schema, int)) or (platform | schema) >> 64:
        raise FormatError(f"{file.name} has a PAuth attribute that is no 64-bit number")
    known = FEATURES[EM.AARCH64]
    bits = sum(1 << tag for tag in range(len(known.names)) if features.get(tag))
    stated = {known.type: bits, AARCH64_PAUTH: platform and platform | schema << 64}
    return {kind: value for kind, value in stated.items() if value}


def _merge(rule: Merge | None, values: list[int], is_in_every_object: bool) -> int:
    if rule in (Merge.LARGEST, Merge.SAME):
        return max(values)
    if rule is not Merge.OR and not is_in_every_object:
        return 0
    return reduce(and_ if rule is Merge.AND else or_, values)


def _asked(command: Command, arch: Arch) -> dict[int, int]:
    """Returns the bits that options set, by property type."""
    names = [*command.forced_features, *_chosen(command, _CLAIMED)]
    if "LAM_U48" in names:  # Code that allows for the longer tags allows for the shorter ones.
        names.append("LAM_U57")
    asked = _bits(arch, names)
    if command.isa_level and is_x86(arch.machine):
        asked[X86_ISA_1_NEEDED] = 1 << command.isa_level - 1
    return asked


def _chosen(command: Command, table: Mapping[str, tuple[str, ...]]) -> list[str]:
    last = dict(command.protections).items()
    return [name for keyword, value in last for name in table.get(f"{keyword}={value}", ())]


def _bits(arch: Arch, names: list[str]) -> dict[int, int]:
    """Converts feature names to bits, by property type. Another CPU's features are ignored."""
    bits = {_NEEDED: int(_INDIRECT in names)}
    if features := FEATURES.get(arch.machine):
        bits[features.type] = reduce(or_, map(features.bit, names), 0)
    return {kind: value for kind, value in bits.items() if value}


def first_without(arch: Arch, objects: Iterable[ElfFile], kind: int, bits: int) -> ElfFile | None:
    """The first object that lacks one of these bits of a property."""
    for file in objects:
        data = _notes_of(file)
        notes = read_notes(data, 0, len(data), arch.word_size)
        with suppress(FormatError):
            if bits & ~properties_of(notes, arch.machine, arch.word_size).get(kind, 0):
                return file
    return None
