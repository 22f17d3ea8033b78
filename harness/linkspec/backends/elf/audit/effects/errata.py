"""Checks the options that work around errata of Arm CPUs: no affected sequence may be left.

Data among the code may look like such a sequence. An object's mapping symbols tell the two apart:
`$x` starts A64 code, `$t` Thumb code, `$a` Arm code and `$d` data.
"""

from collections.abc import Iterable

from linkmodel.formats.elf.abi import EM, PF
from linkmodel.formats.elf.file import Section
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.effects.order import addresses_of
from linkspec.backends.elf.audit.effects.request import Request
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.tally import Faults

_PAGE = 0x1000
_THUMB_REACH = 2**20
_MAPPING_SYMBOLS = ("$x", "$t", "$a", "$d")


def _code(recovery: Recovery, machine: EM = EM.AARCH64) -> list[tuple[int, bytes]]:
    image = recovery.memory.image
    loads = image.loads if recovery.plan.arch.machine == machine else ()
    return [(load.vaddr, image.contents(load)) for load in loads if load.flags & PF.X]


def check_843419(request: Request, recovery: Recovery) -> Faults:
    from linkmodel.arch.aarch64.erratum import has_843419

    for start, code in _code(recovery):
        ends = range(-start % _PAGE or _PAGE, len(code), _PAGE)
        places = (at for end in ends for at in (end - 8, end - 4) if at >= 0)
        found = (at for at in places if has_843419(code[at : at + 16]))
        sequences = [(start + at, 12 if has_843419(code[at : at + 12]) else 16) for at in found]
        yield from _judge(request, recovery, sequences)


def check_835769(request: Request, recovery: Recovery) -> Faults:
    from linkmodel.arch.aarch64.erratum import find_835769

    for start, code in _code(recovery):
        first = -start % 4
        sequences = [(start + first + at, 8) for at in find_835769(code[first:])]
        yield from _judge(request, recovery, sequences)


def check_657417(request: Request, recovery: Recovery) -> Faults:
    from linkmodel.arch.arm.erratum import find_657417

    for start, code in _code(recovery, EM.ARM):
        yield from _judge(request, recovery, [(start + at, 8) for at in find_657417(code, start)])


def _judge(request: Request, recovery: Recovery, sequences: list[tuple[int, int]]) -> Faults:
    """Report each sequence that the linker should have fixed, given its address and its length."""
    addresses = addresses_of(recovery) if sequences else {}
    for address, length in sequences:
        around = (s for s, start in addresses.items() if 0 <= address - start < s.size)
        section = next(around, None)
        offset = address - addresses[section] if section else 0
        kinds = set(_kinds(recovery.plan, section, offset, length)) if section else {""}
        if kinds & {"d", "a"} or (section and not section.is_code):
            continue
        # lld only warns of a Thumb branch that cannot reach a veneer outside its section.
        is_mendable = kinds == {"x"} or (kinds == {"t"} and section and section.size < _THUMB_REACH)
        if section and is_mendable and offset + length <= section.size:
            yield request.ignored(f"{section}+{offset:#x} is a sequence that the CPU gets wrong")
        else:  # Linkers look only within the marked code of one section.
            yield request.unchecked(f"the bytes at {address:#x} may be an affected sequence")


def _kinds(plan: Plan, section: Section, offset: int, length: int) -> Iterable[str]:
    """Yield the letters of the mapping symbols that cover these bytes, or "" if none does.

    Bytes that start in the middle of a Thumb instruction count as data."""
    file = next(file for file in plan.objects if file.name == section.file)
    own = (s for s in file.symbols if s.section_number == section.number)
    marks = sorted(
        (s.value, s.name[1]) for s in own if s.name.partition(".")[0] in _MAPPING_SYMBOLS
    )
    start, kind = next((mark for mark in reversed(marks) if mark[0] <= offset), (offset, ""))
    if kind == "t":
        from linkmodel.arch.arm.decode import thumb_size

        while start < offset:
            start += thumb_size(section.data[start : start + 2])
    yield "d" if start > offset else kind
    yield from (kind for at, kind in marks if offset < at < offset + length)
