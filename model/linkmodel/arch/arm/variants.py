"""Chooses the relocation table for one link, by the objects' attributes and by the options.

A call may become BLX only on a CPU that has BLX, and Thumb's BL reached less far before Thumb-2.
TARGET1 and TARGET2 stand for other types, and the platform says for which.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from linkmodel.arch.arm import ARCH, EXCHANGES, FROM_STATIC_BASE, HARD_FLOAT, SOFT_FLOAT, THUMB, R
from linkmodel.arch.arm import immediates as field
from linkmodel.arch.arm.attributes import (
    IN_VFP_REGISTERS,
    Profile,
    float_conventions,
    profile_of,
    stated_by,
)
from linkmodel.arch.table import Arch, LinkFacts, Operand
from linkmodel.formats.errors import UnsupportedFormat

_VERSION_MASK, _VERSION_5 = 0xFF000000, 0x05000000
"""The ABI's version is in the top byte of e_flags."""
_EXECUTE_ONLY = 0x20000000
"""SHF_ARM_PURECODE."""
_TARGET2 = {"got-rel": R.GOT_PREL, "rel": R.REL32, "abs": R.ABS32}


def variant(facts: LinkFacts) -> Arch:
    for file in facts.objects:
        if file.header.flags & _VERSION_MASK not in (0, _VERSION_5):
            raise UnsupportedFormat(f"{file.name} is not for version 5 of Arm's ABI")
    stated = stated_by(facts.objects)
    options = dict(
        option.lstrip("-").replace("=", " ").partition(" ")[::2] for option in facts.options
    )
    profile = profile_of(stated)
    if "use-blx" in options:
        profile = profile._replace(has_bx=True, has_blx=True)
    forms = [word for word in facts.options if "target1" in word]
    target1 = R.REL32 if forms and forms[-1].endswith("rel") else R.ABS32
    fixes_bx = "fix-v4bx" in options and not facts.is_partial
    flags = _output_flags(facts, float_conventions(stated))
    arch = _build(profile, target1, _target2(facts, options), fixes_bx, flags)
    if _uses(facts, FROM_STATIC_BASE) and facts.dialect("static-base") == "segment":
        arch = _counting_from_segment(arch)
    moves_on_v6m = facts.is_position_independent and not (profile.has_arm or profile.has_movw)
    if moves_on_v6m and any(s.flags & _EXECUTE_ONLY for f in facts.objects for s in f.sections):
        # On Armv6-M, lld has no veneer that is both position-independent and execute-only.
        return replace(arch, recent_types=arch.recent_types | {R.THM_CALL})
    return arch


def _target2(facts: LinkFacts, options: Mapping[str, str]) -> R:
    """On Linux, TARGET2 goes through the GOT. For bare metal, linkers have different defaults."""
    if "target2" in options:
        if options["target2"] not in _TARGET2:
            raise UnsupportedFormat(f"the option --target2={options['target2']}")
        return _TARGET2[options["target2"]]
    if facts.emulation == ARCH.emulation or facts.is_partial:
        return R.GOT_PREL
    return _TARGET2[facts.dialect("target2")] if _uses(facts, [R.TARGET2]) else R.GOT_PREL


def _uses(facts: LinkFacts, kinds: Sequence[int]) -> bool:
    """Whether a final link has to apply a relocation of one of these types."""
    tables = (file.tables.relocations["type"] for file in facts.objects)
    return not facts.is_partial and bool(np.isin(np.concatenate([[], *tables]), kinds).any())


def _counting_from_segment(arch: Arch) -> Arch:
    """Such a field does not tell its symbol's address, so it is marked as only a part of that."""
    rows = dict(arch.relocations)
    for kind in FROM_STATIC_BASE:
        immediate = (rows[kind].immediate or field.WORD)._replace(is_part=True)
        rows[kind] = rows[kind]._replace(operand=Operand.SEGMENT_OFFSET, immediate=immediate)
    return replace(arch, relocations=rows)


def _output_flags(facts: LinkFacts, conventions: set[int]) -> tuple[int, ...]:
    """The right values of e_flags. A file with neither float flag counts as soft-float."""
    if conventions == {IN_VFP_REGISTERS}:
        allowed = [HARD_FLOAT, 0] if facts.is_partial else [HARD_FLOAT]
    elif len(conventions) == 1:
        allowed = [0, SOFT_FLOAT]
    else:  # The code suits either convention, and GNU ld takes the flag from a library.
        allowed = [0, SOFT_FLOAT, HARD_FLOAT]
    return tuple(_VERSION_5 | flag for flag in allowed)


@cache
def _build(
    profile: Profile, target1: R, target2: R, fixes_bx: bool, flags: tuple[int, ...]
) -> Arch:
    rows = dict(ARCH.relocations)
    kind: int
    for kind, meant in ((R.TARGET1, target1), (R.TARGET2, target2)):
        rows[kind] = rows[meant]._replace(name=rows[kind].name)
    if fixes_bx:
        rows[R.V4BX] = rows[R.V4BX]._replace(
            size=4, operand=Operand.SYMBOL, immediate=field.MOV_FOR_BX
        )
    if not profile.has_blx:
        rows[R.CALL] = rows[R.CALL]._replace(immediate=field.BRANCH)
    for kind, may_exchange in (
        (R.THM_CALL, profile.has_blx and profile.has_arm),
        (R.THM_CALL | EXCHANGES, True),
    ):
        call = field.thumb_call(profile.has_long_calls, may_exchange)
        rows[kind] = rows[kind]._replace(immediate=call)
    if not profile.has_arm:  # Every function is Thumb code then, whatever its symbol says.
        for kind in (R.THM_CALL, R.THM_JUMP24, R.THM_JUMP19):
            states = rows[kind].states
            rows[kind] = rows[kind]._replace(states=states and states._replace(of_function=THUMB))
    # Before Thumb-2 there is no such branch, and lld has no veneer for one.
    rare = ARCH.recent_types.union(() if profile.has_long_calls else (R.THM_JUMP24, R.THM_JUMP19))
    return replace(ARCH, relocations=rows, profile=profile, output_flags=flags, recent_types=rare)
