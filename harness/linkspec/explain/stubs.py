"""The PLT entries that the spec's own calls go through, disassembled from the output."""

from collections.abc import Iterable

from linkmodel.formats.abi import DT
from linkmodel.formats.image import Image
from linkmodel.link.plan import Plan
from linkspec.audit.result import Site
from linkspec.explain import x86_64
from linkspec.explain.layout import Lines, columns, indented, paragraph, spelled
from linkspec.explain.x86_64 import Instruction
from linkspec.run.slots import Place, places

DECODERS = {"x86_64": x86_64.until_jump}
LONGEST_STUB = 32
MOST_STUBS = 8


def tell_stubs(sites: Iterable[Site], calls_itself: set[int], plan: Plan, image: Image) -> Lines:
    """`calls_itself` has the addresses of real functions, which may also just jump."""
    slots, stubs = places(image), []
    for address, name in {site.operand: site.symbol for site in sites}.items():
        code = [] if address is None or address in calls_itself else _code(address, plan, image)
        if code and not code[-1].jumps_directly and code[-1].refers_to in slots:
            stubs.append((code, slots[code[-1].refers_to]._replace(name=name)))
    if not stubs:
        return
    yield from paragraph(
        "Where a function's address is not known until run time, the call goes to a stub in the "
        "PLT (procedure linkage table). That jumps through a slot in the GOT (global offset "
        "table), so the loader has to write only that slot, and never the code."
    )
    labels = _labels(plan, image) | {slot.offset: f"the slot for {slot.name}" for _, slot in stubs}
    shown: set[int] = set()
    for code, slot in stubs[:MOST_STUBS]:
        yield from ("", f"  the PLT entry for {spelled(slot.name)}", *_listing(code, labels))
        if slot.kind == "plt" and not image.binds_now:
            yield from _tell_lazy_path(slot, plan, image, labels, shown)
        else:
            yield "    the loader fills this slot before the program starts"
    if len(stubs) > MOST_STUBS:
        yield from ("", f"  ({len(stubs) - MOST_STUBS} more)")


def _code(address: int, plan: Plan, image: Image) -> list[Instruction]:
    load = image.load_at(address)
    if load is None or "X" not in load.permissions or plan.arch.name not in DECODERS:
        return []
    code = image.read(address, min(LONGEST_STUB, load.end - address))
    return DECODERS[plan.arch.name](code, address)


def _labels(plan: Plan, image: Image) -> dict[int, str]:
    labels = {}
    if DT.PLTGOT in image.tags:
        words = plan.arch.reserved_words
        reserved = {words.link_map: "who asks", words.resolver: "the resolver"}
        for index, text in reserved.items():
            labels[image.tags[DT.PLTGOT] + index * plan.arch.word_size] = f"GOT[{index}], {text}"
    return labels


def _listing(code: list[Instruction], labels: dict[int, str]) -> list[str]:
    def remark(target: int | None) -> str:
        return f"; {target:#x}: {labels[target]}" if target in labels and target else ""

    rows = [(f"{i.address:#x}", i.code.hex(" "), i.text, remark(i.refers_to)) for i in code]
    return indented(columns(rows), 3)


def _tell_lazy_path(
    slot: Place, plan: Plan, image: Image, labels: dict[int, str], shown: set[int]
) -> Lines:
    index = next((n for n, r in enumerate(image.plt_relocations) if r.offset == slot.offset), None)
    address = image.word(slot.offset)
    yield (
        f"    until it is bound the slot holds {address:#x}, "
        f"which asks the resolver to carry out PLT relocation {index}"
    )
    while code := _code(address, plan, image):
        if address in shown:
            yield f"      {address:#x}  as above"
            return
        shown.add(address)
        yield from _listing(code, labels)
        if not code[-1].jumps_directly or code[-1].refers_to is None:
            return
        address = code[-1].refers_to
