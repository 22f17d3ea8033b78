"""The dynamic section: that it is there, and that a loader can trust what its tags say."""

from collections import Counter

from linkmodel.formats.abi import DT, PF, PT
from linkmodel.formats.image import Image
from linkmodel.formats.records import ADDR, DYN, RELA, SYM
from linkmodel.link.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkspec.audit.structure_segments import check_readable
from linkspec.audit.tally import Fault, Faults

_RULE = "structure.dynamic"

_COMPANIONS = {
    DT.SYMTAB: (DT.STRTAB, DT.SYMENT),
    DT.STRTAB: (DT.STRSZ,),
    DT.RELA: (DT.RELAENT,),
    DT.RELR: (DT.RELRENT,),
    DT.JMPREL: (DT.PLTREL,),
    DT.PLTREL: (DT.JMPREL,),
    DT.INIT_ARRAY: (DT.INIT_ARRAYSZ,),
    DT.FINI_ARRAY: (DT.FINI_ARRAYSZ,),
    DT.PREINIT_ARRAY: (DT.PREINIT_ARRAYSZ,),
    DT.VERDEF: (DT.VERDEFNUM, DT.VERSYM),
    DT.VERNEED: (DT.VERNEEDNUM, DT.VERSYM),
}
_FIXED_VALUES = {
    DT.SYMENT: SYM.size,
    DT.RELAENT: RELA.size,
    DT.RELRENT: ADDR.size,
    DT.PLTREL: int(DT.RELA),
}
_SINGLE = frozenset(DT) - {DT.NEEDED}
_TABLES = (
    *(DT.SYMTAB, DT.STRTAB, DT.HASH, DT.GNU_HASH, DT.RELA, DT.JMPREL, DT.RELR),
    *(DT.VERSYM, DT.VERDEF, DT.VERNEED),
)
_LAZY_WORDS = 3


def check_dynamic(plan: Plan, image: Image) -> Faults:
    """Raises FormatError if a table does not parse."""
    segment = image.segment(PT.DYNAMIC)
    if segment is None:
        # A static PIE with nothing to relocate can do without.
        is_loaded_by_loader = plan.is_dynamic and image.interpreter is not None
        if plan.needed or plan.command.output is Output.SHARED or is_loaded_by_loader:
            yield Fault(_RULE, "missing", "there is no PT_DYNAMIC")
        return
    if len(image.dynamic) * DYN.size >= segment.memsz:
        yield Fault(_RULE, "end", "the dynamic section has no DT_NULL within PT_DYNAMIC")
    yield from _check_tags(image)
    _parse_tables(image)
    for tag in _TABLES:
        if image.tags.get(tag):
            yield from check_readable(image, f"the table at DT_{tag.name}", image.tags[tag])
    yield from _check_unasked_calls(plan, image)
    if segment.flags & PF.W or (DT.DEBUG in image.tags and image.interpreter):
        yield from _check_writable(image, "the dynamic section", segment.vaddr, segment.memsz)
    yield from _check_relative_count(plan, image)
    is_lazy = any(r.type == plan.arch.dynamic.jump_slot for r in image.plt_relocations)
    if is_lazy and not image.binds_now:
        if DT.PLTGOT in image.tags:
            size = _LAZY_WORDS * plan.arch.word_size
            yield from _check_writable(image, "the start of the GOT", image.tags[DT.PLTGOT], size)
        else:
            yield Fault("got.reserved", "missing", "there are lazy slots, but no DT_PLTGOT")


def _check_tags(image: Image) -> Faults:
    tags = image.tags
    for number, count in Counter(tag for tag, _ in set(image.dynamic)).items():
        if count > 1 and number in _SINGLE:
            yield Fault(_RULE, "repeated", f"DT_{DT(number).name} has {count} different values")
    if DT.SYMTAB not in tags:
        yield Fault(_RULE, "lacks", "the dynamic section lacks DT_SYMTAB")
    for tag, companions in _COMPANIONS.items():
        for other in companions:
            if tag in tags and other not in tags:
                yield Fault(_RULE, "lacks", f"there is a DT_{tag.name}, but no DT_{other.name}")
    for tag, value in _FIXED_VALUES.items():
        if tags.get(tag, value) != value:
            yield Fault(_RULE, "value", f"DT_{tag.name} is {tags[tag]}, not {value}")


def _parse_tables(image: Image) -> None:
    _ = image.needed, image.versions, image.symbols, image.relr
    _ = image.relocations, image.plt_relocations
    for tag in (DT.SONAME, DT.RPATH, DT.RUNPATH):
        image.tag_string(tag)


def _check_unasked_calls(plan: Plan, image: Image) -> Faults:
    """The loader calls whatever these tags hold."""
    for tag, name in ((DT.INIT, plan.command.init), (DT.FINI, plan.command.fini)):
        target = plan.symbols.get(name)
        is_defined = target and target.definition.kind not in (Kind.SHARED, Kind.UNDEFINED)
        has_section = any(section.name == f".{tag.name.lower()}" for section in plan.live)
        if tag in image.tags and not (is_defined or has_section):
            message = f"there is a DT_{tag.name}, though no object defines {name}"
            yield Fault("layout.init-order", tag.name, message)


def _check_writable(image: Image, what: str, address: int, size: int) -> Faults:
    load = image.load_at(address)
    if load is None or not load.flags & PF.W or address + size > load.end:
        yield Fault(_RULE, what, f"the loader writes to {what}, which is not in writable memory")


def _check_relative_count(plan: Plan, image: Image) -> Faults:
    """glibc applies that many entries as RELATIVE without a look at their types."""
    count = image.tags.get(DT.RELACOUNT, 0)
    relative = sum(r.type == plan.arch.dynamic.relative for r in image.relocations[:count])
    if relative < count:
        message = f"DT_RELACOUNT is {count}, but only {relative} of the first {count} are RELATIVE"
        yield Fault(_RULE, "count", message)
