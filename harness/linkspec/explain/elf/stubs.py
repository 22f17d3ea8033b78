"""The PLT entries that the spec's own calls go through, disassembled from the output."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from linkmodel.arch.operations import Here, Jump, Load, Operation, Push, Set
from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import DT, PF
from linkmodel.formats.elf.image import Image
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.decode.evaluator import Evaluator
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.values import Unknown, Unreadable
from linkspec.backends.elf.audit.result import Layout, Site
from linkspec.explain.layout import Lines, columns, indented, paragraph, spelled
from linkspec.run.got.slots import FileSlot, file_slots

LONGEST_STUB = 12
MOST_STUBS = 8


class Line(NamedTuple):
    address: int
    code: bytes
    text: str
    refers_to: int | None
    """The word that it reads, the address that it builds, or the place that it jumps to."""
    jumps_directly: bool


class StubReader:
    """Reads the output's code up to its first jump, which is all that a PLT entry is."""

    def __init__(self, plan: Plan, image: Image) -> None:
        self._memory = LoadedImage(plan, image, image.data)
        self.image, self.cpu = image, self._memory.cpu

    def until_jump(self, address: int) -> list[Line]:
        """Empty if there is no jump."""
        machine = Evaluator(self._memory, address, self.image.tags.get(DT.PLTGOT))
        lines: list[Line] = []
        while len(lines) < LONGEST_STUB:
            load = self.image.load_at(machine.address)
            at = machine.address
            instruction = machine.fetch() if load and load.flags & PF.X else None
            if instruction is None:
                break
            operations = instruction.operations or ()
            jump = next((op for op in operations if isinstance(op, Jump)), None)
            target = next(self._addresses(machine, operations), None)
            with suppress(Unreadable):
                machine.execute(operations)
            code = self._memory.read(machine.start, instruction.size)
            text = self.cpu.disassemble(code, at, None)
            is_direct = bool(jump and isinstance(jump.target, Here))
            lines.append(Line(machine.start, code, text, target, is_direct))
            if jump and jump.target != Here(instruction.size):  # i386 calls to learn where it is.
                return lines
        return []

    def _addresses(self, machine: Evaluator, operations: tuple[Operation, ...]) -> Iterator[int]:
        """The addresses that an instruction uses. One that builds only part of an address gives
        none."""
        for operation in operations:
            match operation:
                case Set(value=Here()):
                    continue
                case Set(value=used) | Push(value=used) | Jump(target=used):
                    with suppress(Unreadable):
                        value = machine.value(used)
                        if isinstance(used, Load) and (word := value.key_of(Unknown.WORD)):
                            yield word
                        elif value.terms == self._memory.here:
                            yield value.number


def tell_stubs(
    sites: Iterable[Site], functions: set[int], layout: Layout, plan: Plan, image: Image
) -> Lines:
    """`functions` has the addresses of real functions, which may also just jump."""
    slots, stubs, reader = file_slots(image), [], StubReader(plan, image)
    for address, name in {destination(s, plan, reader): s.symbol for s in sites}.items():
        if address is not None and address not in functions:
            slot = slots.get(layout.stub_slot(address) or 0)
            if slot and (code := reader.until_jump(address)):
                stubs.append((code, slot._replace(name=name)))
    if not stubs:
        return
    yield from paragraph(
        "Where a function's address is not known until run time, the call goes to a stub in the "
        "PLT (procedure linkage table). That jumps through a slot in the GOT (global offset "
        "table), so the loader has to write only that slot, and never the code."
    )
    labels = reserved_labels(plan, image) | {
        slot.offset: f"the slot for {slot.name}" for _, slot in stubs
    }
    shown: set[int] = set()
    for code, slot in stubs[:MOST_STUBS]:
        yield from ("", f"  the PLT entry for {spelled(slot.name)}", *_listing(code, labels))
        if slot.kind == "plt" and not image.binds_now:
            yield from _tell_lazy_path(slot, reader, labels, shown)
        else:
            yield "    the loader fills this slot before the program starts"
    if len(stubs) > MOST_STUBS:
        yield from ("", f"  ({len(stubs) - MOST_STUBS} more)")


def destination(site: Site, plan: Plan, reader: StubReader) -> int | None:
    """The address that a call goes to. A relaxed call has no operand, so its instruction is
    decoded."""
    is_call = plan.arch.relocations[site.relocation.type].operand is Operand.CALL
    if site.operand is None and is_call and (code := reader.until_jump(site.span[0])):
        return code[-1].refers_to if code[-1].address < site.span[1] else None
    return site.operand


def reserved_labels(plan: Plan, image: Image) -> dict[int, str]:
    labels = {}
    if DT.PLTGOT in image.tags:
        words = plan.arch.reserved_words
        reserved = {words.link_map: "the link map", words.resolver: "the resolver"}
        for index, text in reserved.items():
            labels[image.tags[DT.PLTGOT] + index * plan.arch.word_size] = f"GOT[{index}], {text}"
    return labels


def _listing(code: list[Line], labels: dict[int, str]) -> list[str]:
    def remark(target: int | None) -> str:
        return f"; {target:#x}: {labels[target]}" if target in labels and target else ""

    rows = [(f"{i.address:#x}", i.code.hex(" "), i.text, remark(i.refers_to)) for i in code]
    return indented(columns(rows), 3)


def _tell_lazy_path(
    slot: FileSlot, reader: StubReader, labels: dict[int, str], shown: set[int]
) -> Lines:
    image = reader.image
    index = next((n for n, r in enumerate(image.plt_relocations) if r.offset == slot.offset), None)
    address = image.word(slot.offset)
    yield (
        f"    until it is bound the slot holds {address:#x}, "
        f"which asks the resolver to carry out PLT relocation {index}"
    )
    while code := reader.until_jump(address):
        if address in shown:
            yield f"      {address:#x}  as above"
            return
        shown.add(address)
        yield from _listing(code, labels)
        if not code[-1].jumps_directly or code[-1].refers_to is None:
            return
        address = code[-1].refers_to
