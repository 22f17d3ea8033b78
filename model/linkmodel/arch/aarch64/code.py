"""What the audit needs to read the AArch64 code that a linker rewrote or added.

A relaxation replaces whole instructions, one for one. A branch reaches 128 MiB, and needs a thunk
to go further. A linker avoids two errata of the Cortex-A53 by moving one instruction to a veneer.
"""

import re
from collections.abc import Iterator, Sequence

from linkmodel.arch.aarch64 import ARCH, R
from linkmodel.arch.aarch64.assemble import CALL_PADS, JUMP_PADS, NOP, instruction_at
from linkmodel.arch.aarch64.decode import LINK, decode
from linkmodel.arch.aarch64.immediates import BRANCH
from linkmodel.arch.code import Cpu, Handover, LandingPads, Linkage, Veneer, Window, opcode_bits
from linkmodel.arch.disassembly import Syntax
from linkmodel.arch.operations import Here, Register
from linkmodel.formats.elf.records import Relocation

_IP0, _IP1 = 16, 17
_B = 0x14000000
_MOVABLE_THEN_B = re.compile(rb"[\x39\x3d\x79\x7d\xb9\xbd\xf9\xfd\x9b][\x14-\x17]")
"""The top bytes of a load or store (erratum 843419) or a multiply-add (835769), and of a B."""


def _named(pattern: str) -> tuple[int, ...]:
    return tuple(int(r) for r in R if r in ARCH.relocations and re.fullmatch(pattern, r.name))


# The steps of the sequences that build a value: an earlier type, and the types that may follow it.
_STEPS = [
    ("ADR_PREL_PG_HI21", r"(ADD|LDST\d+)_ABS_LO12_NC|LD64_GOTPAGE_LO15"),
    ("ADR_GOT_PAGE", "LD64_GOT_LO12_NC"),
    ("TLSIE_ADR_GOTTPREL_PAGE21", "TLSIE_LD64_GOTTPREL_LO12_NC"),
    ("TLSGD_ADR_PAGE21", "TLSGD_ADD_LO12_NC"),
    ("TLSLD_ADR_PAGE21", "TLSLD_ADD_LO12_NC"),
    ("TLSDESC_ADR_PAGE21", "TLSDESC_LD64_LO12"),
    ("TLSDESC_LD64_LO12", "TLSDESC_ADD_LO12"),
    ("TLSDESC_ADD_LO12", "TLSDESC_CALL"),
    ("TLSLE_ADD_TPREL_HI12", "TLSLE_.*_LO12_NC"),
    ("TLSLD_ADD_DTPREL_HI12", "TLSLD_.*_DTPREL_LO12_NC"),
    *(
        (f"{run}_G{group + 1}(_NC)?", f"{run}_G{group}_NC")
        for run in ("MOVW_[US]ABS", "TLSLE_MOVW_TPREL", "TLSLD_MOVW_DTPREL")
        for group in range(3)
    ),
]
_BRANCHES = frozenset(_named("CALL26|JUMP26"))
_BEFORE_CALL = frozenset(_named("TLS(GD|LD)_ADD_LO12_NC"))
_REWRITTEN = frozenset(
    _named(
        "ADR_PREL_PG_HI21(_NC)?|ADD_ABS_LO12_NC|ADR_GOT_PAGE|LD64_GOT_LO12_NC|GOT_LD_PREL19"
        "|TLS(IE|DESC)_.*|TLS(GD|LD)_ADR_PAGE21|TLSLE_ADD_TPREL_HI12"
    )
)
_MASKS = {kind: int.from_bytes(row.mask, "little") for kind, row in ARCH.relocations.items()}

_FORMS = {  # The types, the bits that tell their kind of instruction, and the values of those bits.
    kind: (mask, opcode)
    for pattern, mask, opcode in (
        ("CALL26|JUMP26", 0x7C000000, _B),
        (".*(PG_HI21(_NC)?|GOT_PAGE|PAGE21)", 0x9F000000, 0x90000000),  # ADRP
        (".*MOVW_(SABS|PREL|TPREL|DTPREL)_G.", 0x3F800000, 0x12800000),  # MOVZ or MOVN
        (".*MOVW_(PREL|TPREL|DTPREL)_G._NC", 0x7F800000, 0x72800000),  # MOVK
        ("TLSDESC_LD64_LO12|TLSIE_LD64_GOTTPREL_LO12_NC", 0xFFC00000, 0xF9400000),  # LDR
        ("TLSDESC_ADD_LO12", 0xFFC0001F, 0x91000000),  # ADD, to x0
        ("TLSDESC_CALL", 0xFFFFFC1F, 0xD63F0000),  # BLR
    )
    for kind in _named(pattern)
}


def _is_usual(code: bytes, site: Relocation) -> bool:
    mask, opcode = _FORMS.get(site.type, (0, 0))
    instruction = int.from_bytes(code[site.offset : site.offset + 4], "little")
    if site.type == R.TLSIE_LD64_GOTTPREL_LO12_NC and (instruction ^ instruction >> 5) & 31:
        return False  # A linker rewrites the pair as if it used one register.
    return instruction & mask == opcode


def _window(code: bytes, relocations: Sequence[Relocation], index: int) -> Window | None:
    offset, kind, _, _ = relocations[index]
    field = offset, _MASKS[kind]
    if kind in _REWRITTEN:
        return opcode_bits(offset, offset + 4, field)
    if kind in _BRANCHES:
        return opcode_bits(offset, offset + 4, field)._replace(if_undefined=True)
    if kind in _BEFORE_CALL and any(r.offset == offset + 4 for r in relocations[index : index + 2]):
        end = offset + (12 if code[offset + 8 : offset + 12] == NOP else 8)
        return opcode_bits(offset, end, field, (offset + 4, BRANCH.mask))
    return None


def _veneers(code: bytes, address: int) -> Iterator[Veneer]:
    for match in _MOVABLE_THEN_B.finditer(code[3::4]):
        veneer = 4 * match.start()
        home = veneer + BRANCH.extract(instruction_at(code, veneer + 4))
        branch = BRANCH.insert(veneer - home, _B).to_bytes(4, "little")
        if home >= 0 and code[home : home + 4] == branch:
            yield Veneer(home, veneer, 8, code[veneer : veneer + 4])


def _handover(index: int) -> Handover:
    """The resolver works out the index from the slot's address."""
    word = ARCH.reserved_words.total + index
    words = f"the addresses of GOT[{word}] and GOT[2]"
    return Handover((Register(LINK), Here(8 * word)), {_IP0: Here(16)}, words)


CPU = Cpu(
    decode=decode,
    longest=4,
    disassemble=Syntax("ARM64", ("ARM",)).disassemble,
    instruction_span=lambda section, start, offset: (offset & ~3, (offset & ~3) + 4),
    window=_window,
    linkage=Linkage(
        scratch=frozenset({_IP0, _IP1}),
        handover=_handover,
        usual_start=rb"[\x10\x30\x50\x70\x90\xb0\xd0\xf0](?=..[\x90\xb0\xd0\xf0]...\xf9)",
        landing_pads=LandingPads(CALL_PADS, JUMP_PADS),
        descriptor_handover=Handover((Register(3), Register(2)), {2: None, 3: Here(0)}, "the GOT"),
    ),
    result=0,
    call_clobbers=frozenset({*range(19), LINK}),
    fill=rb"\x1f\x20\x03\xd5|\xd4{4}|\x00[\x00\x7d]\x20\xd4",  # nop, lld's trap and brk
    code_align=4,
    follows={later: _named(earlier) for earlier, pattern in _STEPS for later in _named(pattern)},
    is_usual=_is_usual,
    weak_distance_is_free=True,
    veneers=_veneers,
    moves_any_instruction=True,
)
