"""Witnesses about unwind records: each live function keeps its FDE, and that FDE its CIE.

The pointers in a record, such as the one to the personality routine, are tested as sites.
"""

from collections.abc import Iterator

from linkmodel.formats.elf.eh_frame import PC_BEGIN_OFFSET, FrameRecord, is_eh_frame
from linkmodel.formats.elf.file import Section
from linkspec.report.witness.kinds import NONE, FileWitness, Query, one_of, other_than
from linkspec.report.witness.scope import Scope

_RULES = ("unwind.", "icf.", "partial.")


def frame_witnesses(scope: Scope) -> Iterator[FileWitness]:
    if not scope.rule.startswith(_RULES):
        return
    for section in filter(is_eh_frame, scope.plan.live):
        is_named = scope.names(str(section))
        is_own = scope.rule.startswith("unwind.") and section.file in scope.own_files
        for fde, cie, code, offset in scope.frames(section):
            function = (is_named or is_own or code in scope.sections) and scope.place(code, offset)
            if not function:
                continue
            name, found = f"{code}{offset:+#x}", Query("fde", function)
            subjects = f"{section}{fde.offset + PC_BEGIN_OFFSET:+#x}", str(code), str(section)
            says = f"an FDE should describe {name}"
            yield FileWitness(says, other_than(found, NONE), _RULES[:1], subjects)
            for kind, record in () if code.may_shrink else (("FDE", fde), ("CIE", cie)):
                start = Query(f"in_{kind.lower()}", function, PC_BEGIN_OFFSET)
                wanted = _pattern(scope, section, record)
                test = one_of(Query("contents_of", Query("located", start), wanted), wanted)
                says = f"the {kind} for {name} should keep its bytes"
                yield FileWitness(says, test, _RULES[:1], subjects)


def _pattern(scope: Scope, section: Section, record: FrameRecord) -> str:
    """The record's bytes after its length and its ID, with dots for each relocated field. Zeros at
    the end are left out, as they may be padding."""
    digits = [f"{byte:02x}" for byte in section.data[record.offset : record.offset + record.size]]
    for relocation in record.relocations:
        row = scope.plan.arch.relocations.get(relocation.type)
        start, size = relocation.offset - record.offset, row.size if row else 0
        digits[start : start + size] = [".."] * size
    while digits[-1] == "00":
        digits.pop()
    return "".join(digits[PC_BEGIN_OFFSET:])
