"""How the model writes code for Arm. The ABI has no relaxations for the usual TLS sequences."""

from linkmodel.arch.arm import ARCH
from linkmodel.arch.arm.attributes import Profile, compare_attributes, merge_attributes
from linkmodel.arch.arm.plt import PLT, THUMB_PLT, thunks_for
from linkmodel.arch.conventions import Conventions, Rewrite
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.records import Relocation

_NOPS = bytes.fromhex("00 00 a0 e1"), bytes.fromhex("c0 46 c0 46")
"""By state: `mov r0, r0` and `mov r8, r8`, which every CPU has."""
_THUMB2_NOP = bytes.fromhex("af f3 00 80")
"""An IT block counts instructions, so a wide branch in one must become a single wide no-op."""


def _conventions(profile: Profile) -> Conventions:
    def without_target(code: bytes, old: Relocation) -> Rewrite | None:
        """A branch to an undefined weak name becomes a no-op."""
        row = ARCH.relocations[old.type]
        if not (row.states and row.states.ahead):
            return None
        is_wide = profile.has_thumb2 and row.states.own and row.size == len(_THUMB2_NOP)
        return Rewrite(old.offset, _THUMB2_NOP if is_wide else _NOPS[row.states.own][: row.size])

    plt = PLT if profile.has_arm else THUMB_PLT
    return Conventions(
        image_base=0x10000,
        reach=2**32,
        nops=bytes,  # Zeros change no register in either state.
        plt=plt,
        pic_plt=plt,
        got_start=".got",
        without_target=without_target,
        thunks=thunks_for(profile),
        merge_attributes=merge_attributes,
        compare_attributes=compare_attributes,
        for_variant=_for_variant,
    )


def _for_variant(arch: Arch) -> Conventions:
    assert isinstance(arch.profile, Profile)
    return _conventions(arch.profile)


CONVENTIONS = _conventions(Profile())
