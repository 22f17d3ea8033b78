"""Witnesses about notes, GNU properties, and the landing pads that a property promises."""

from collections.abc import Iterator

from linkmodel.arch.code import cpu_of
from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.notes import note_alignment, read_notes
from linkmodel.formats.elf.properties import (
    FEATURES,
    PROPERTY_SECTION,
    STACK_SIZE,
    X86_ISA_1_BASELINE,
    X86_ISA_1_NEEDED,
    Merge,
    merge_rule,
)
from linkspec.report.witness.kinds import NONE, Claims, FileWitness, Query, one_of
from linkspec.report.witness.scope import Scope

LANDING_PADS = "plt.landing-pads"
_BUILD_ID = "04000000........03000000474e5500"
_ALL_BITS = 0xFFFFFFFF


def note_witnesses(scope: Scope) -> Iterator[FileWitness]:
    for rules, claims in (
        (("structure.notes", "structure.options"), _notes),
        (("structure.properties",), _properties),
        ((LANDING_PADS,), _landing_pads),
    ):
        if scope.rule.startswith(rules):
            yield from (FileWitness(says, test, rules) for says, test in claims(scope))


def _notes(scope: Scope) -> Claims:
    if scope.plan.command.build_id:
        yield "a reader should find a build id", one_of(Query("has_note", _BUILD_ID), "yes")
    for section in scope.plan.live if scope.rule == "structure.notes" else ():
        if section.type != SHT.NOTE or not section.is_loaded or section.name == PROPERTY_SECTION:
            continue
        sites = [relocation.offset for relocation in section.relocations]
        for note in read_notes(section.data, 0, section.size, note_alignment(section.align)):
            end = min((at for at in sites if note.start <= at < note.end), default=note.end)
            found = Query("has_note", section.data[note.start : end].hex())
            says = f"a reader should find the note at {section}{note.start:+#x}"
            yield says, one_of(found, "yes")


def _properties(scope: Scope) -> Claims:
    machine, properties = scope.plan.arch.machine, scope.plan.properties
    for kind in sorted(
        {*properties.merged, FEATURES[machine].type, X86_ISA_1_NEEDED} - {STACK_SIZE}
    ):
        merged, found = properties.merged.get(kind, 0), Query("property", kind)
        free = X86_ISA_1_BASELINE if kind == X86_ISA_1_NEEDED else 0
        extra = Query("common_bits", found, _ALL_BITS & ~(merged | free))
        yield f"property {kind:#x} should have no bits beyond {merged:#x}", one_of(extra, 0)
        # A linker may drop a feature that every object has, as its own code may lack it.
        is_optional = merge_rule(machine, kind) is Merge.AND
        if needed := (properties.asked.get(kind, 0) if is_optional else merged) & ~free:
            test = one_of(Query("common_bits", found, needed), needed)
            yield f"property {kind:#x} should have the bits {needed:#x}", test


def _landing_pads(scope: Scope) -> Claims:
    for target in scope.symbols:
        exported = Query("here", Query("dynamic_value", target.name))
        for says, test in lands(scope, exported):
            yield f"the dynamic symbol {target.name} should {says}", test
        lazy = Query("here", Query("lazy_target", target.name))
        for says, test in lands(scope, lazy, is_jump=True):
            yield f"the lazy slot of {target.name} should {says}", test


def lands(scope: Scope, address: Query, is_jump: bool = False) -> Claims:
    """That an address in the PLT has a landing pad, if the output claims to have them."""
    if pads := cpu_of(scope.plan.arch).linkage.landing_pads:
        allowed = " ".join(pad.hex() for pad in (pads.for_jumps if is_jump else pads.for_calls))
        features = FEATURES[scope.plan.arch.machine]
        claimed = Query("common_bits", Query("property", features.type), features.landing_pads)
        says = (
            f"not lead to PLT code without a landing pad, if the output claims {features.names[0]}"
        )
        yield says, one_of(Query("missing_pad", claimed, address, allowed), NONE)
