"""Checks that the dynamic section exists where it must, and that its tags are consistent."""

from collections import Counter

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import DF_1, DT, PF, PT, SHF
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.image import Image
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.segments.android import check_android_tables
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.segments.program_headers import check_readable
from linkspec.backends.elf.audit.segments.tags import check_unasked
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "structure.dynamic"

_COMPANIONS = {
    DT.SYMTAB: (DT.STRTAB, DT.SYMENT),
    DT.STRTAB: (DT.STRSZ,),
    DT.RELA: (DT.RELAENT,),
    DT.REL: (DT.RELENT,),
    DT.RELR: (DT.RELRENT,),
    DT.ANDROID_RELR: (DT.ANDROID_RELRENT,),
    DT.JMPREL: (DT.PLTREL,),
    DT.PLTREL: (DT.JMPREL,),
    DT.INIT_ARRAY: (DT.INIT_ARRAYSZ,),
    DT.FINI_ARRAY: (DT.FINI_ARRAYSZ,),
    DT.PREINIT_ARRAY: (DT.PREINIT_ARRAYSZ,),
    DT.VERDEF: (DT.VERDEFNUM, DT.VERSYM),
    DT.VERNEED: (DT.VERNEEDNUM, DT.VERSYM),
}
_SINGLE = frozenset(DT) - {DT.NEEDED, DT.FILTER, DT.AUXILIARY}
_TABLES = (
    *(DT.SYMTAB, DT.STRTAB, DT.HASH, DT.GNU_HASH, DT.RELA, DT.REL, DT.JMPREL, DT.RELR),
    *(DT.VERSYM, DT.VERDEF, DT.VERNEED, DT.ANDROID_REL, DT.ANDROID_RELA, DT.ANDROID_RELR),
)


def check_dynamic(link: Expected, image: Image) -> Faults:
    """Raises FormatError if a table does not parse."""
    command, arch, plan, segment = link.command, link.arch, link.plan, image.segment(PT.DYNAMIC)
    if segment is None:
        # A static PIE with nothing to relocate needs no PT_DYNAMIC. But glibc's loader crashes on a
        # program without one, even if --as-needed has dropped every library.
        is_dynamic = command.is_position_independent or (plan and plan.libraries)
        is_loaded_by_loader = is_dynamic and image.interpreter is not None
        if (plan and plan.needed) or command.output is Output.SHARED or is_loaded_by_loader:
            yield Fault(_RULE, "missing", "there is no PT_DYNAMIC")
        return
    if not segment.filesz and not command.is_program:
        yield Fault(_RULE, "empty", "PT_DYNAMIC has no bytes in the file, so glibc refuses it")
    if len(image.dynamic) * image.elf.dyn.size >= segment.memsz:
        yield Fault(_RULE, "end", "the dynamic section has no DT_NULL within PT_DYNAMIC")
    yield from _check_tags(image)
    if command.output is Output.PIE and not image.tags.get(DT.FLAGS_1, 0) & DF_1.PIE:
        message = "DF_1_PIE is not set, despite -pie"
        details = ("loaders and linkers will take the program for a shared library",)
        yield Fault("structure.pie-flag", "missing", message, details)
    # Parse the tables now, so that damage is reported here and later checks can rely on them.
    _ = image.needed, image.versions, *map(image.tag_string, (DT.SONAME, DT.RPATH, DT.RUNPATH))
    for tag in _TABLES:
        if image.tags.get(tag):
            yield from check_readable(image, f"the table at DT_{tag.name}", image.tags[tag])
    if plan:
        yield from _check_unasked_calls(plan, image)
    yield from check_unasked(link, image)
    if arch is None:
        return  # The rest depends on the CPU's ABI.
    yield from _check_formats(arch, image)
    yield from check_android_tables(command, image)
    _ = image.symbols, image.relr_places, image.relocations, image.plt_relocations
    if segment.flags & PF.W or (DT.DEBUG in image.tags and image.interpreter):
        yield from check_writable(image, "the dynamic section", segment.vaddr, segment.memsz)
    yield from _check_relative_count(arch, image)
    yield from _check_packing(link, arch, image)
    is_lazy = arch.dynamic.jump_slot in image.plt_relocations.table["type"].tolist()
    may_be_lazy = not image.binds_now and (image.interpreter or not command.is_program)
    if is_lazy and not image.binds_now:
        if DT.PLTGOT in image.tags:
            size = arch.reserved_words.total * arch.slot_size
            yield from check_writable(image, "the start of the GOT", image.tags[DT.PLTGOT], size)
        else:
            yield Fault("got.reserved", "missing", "there are lazy slots, but no DT_PLTGOT")
    elif may_be_lazy and DT.JMPREL in image.tags and DT.PLTGOT not in image.tags:
        details = ("glibc reads that tag to set up lazy binding, whatever the table holds",)
        yield Fault(_RULE, "lacks", "there is a lazy DT_JMPREL, but no DT_PLTGOT", details)


def _check_tags(image: Image) -> Faults:
    tags = image.tags
    for number, count in Counter(tag for tag, _ in set(image.dynamic)).items():
        if count > 1 and number in _SINGLE:
            yield Fault(_RULE, "repeated", f"DT_{DT(number).name} has {count} different values")
    if DT.SYMTAB not in tags:
        yield Fault(_RULE, "lacks", "the dynamic section lacks DT_SYMTAB")
    for tag, companions in _COMPANIONS.items():
        for needed in companions:
            if tag in tags and needed not in tags:
                message = f"there is a DT_{tag.name}, but no DT_{needed.name}"
                yield Fault(_RULE, f"lacks DT_{needed.name}", message)


def _check_formats(arch: Arch, image: Image) -> Faults:
    tags, own = image.tags, arch.relocation_format
    fixed = {
        DT.SYMENT: arch.elf.sym.size,
        own.entry_size_tag: own.record.size,
        DT.RELRENT: arch.word_size,
        DT.ANDROID_RELRENT: arch.word_size,
        DT.PLTREL: int(own.table_tag),
    }
    for tag, value in fixed.items():
        if tags.get(tag, value) != value:
            yield Fault(_RULE, f"wrong DT_{tag.name}", f"DT_{tag.name} is {tags[tag]}, not {value}")
    other = arch.elf.rel if own.has_addends else arch.elf.rela
    if other.table_tag in tags and tags.get(other.size_tag) != 0:
        message = f"there is a DT_{other.table_tag.name}, but {arch.name} has only"
        details = ("one loader applies such a table, and another passes over it",)
        yield Fault(_RULE, "format", f"{message} DT_{own.table_tag.name}", details)


def _check_unasked_calls(plan: Plan, image: Image) -> Faults:
    """Report a DT_INIT or DT_FINI that no input explains. The loader calls that address."""
    for tag, name in ((DT.INIT, plan.command.init), (DT.FINI, plan.command.fini)):
        target = plan.symbols.get(name)
        is_defined = target and target.definition.is_in_output
        if tag not in image.tags or is_defined:
            continue
        if f".{tag.name.lower()}" not in {section.name for section in plan.live}:
            message = f"there is a DT_{tag.name}, though no object defines {name}"
            yield Fault("layout.init-order", tag.name, message)


def check_writable(image: Image, what: str, address: int, size: int) -> Faults:
    load = image.load_at(address)
    if load is None or not load.flags & PF.W or address + size > load.end:
        message = f"the loader writes to {what}, which is not in writable memory"
        yield Fault(_RULE, "writable", message)


def _check_packing(link: Expected, arch: Arch, image: Image) -> Faults:
    """Check that relocations are packed if, and only if, an option asks for that.

    Linkers differ on whether `-z nopack-relative-relocs` and `--pack-dyn-relocs` override each
    other, so nothing is checked if the two disagree."""
    command, tags, plain = link.command, image.tags, image.relocations.table
    given = (g for g in command.given if "pack-relative" in g.name or g.name == "pack-dyn-relocs")
    asks = {"relr" in (each.value or "") or each.name == "z:pack-relative-relocs" for each in given}
    is_disputed = len(asks) > 1 and command.has("pack-dyn-relocs")
    is_disputed &= command.has("z:pack-relative-relocs", "z:nopack-relative-relocs")
    if is_disputed:
        return
    if DT.RELR in tags and not command.pack_relative_relocations:
        message = "there is a DT_RELR, though no option asks for one"
        yield Fault("structure.dynamic-tags", "relr", message, ("older loaders pass over it",))
    if command.pack_for_android and tags.get(arch.relocation_format.size_tag):
        yield Fault("structure.options", "android", "--pack-dyn-relocs=android was ignored")
    is_packed = DT.RELR in tags or DT.ANDROID_RELR in tags
    if command.pack_relative_relocations and link.plan and not is_packed:
        places = plain["offset"][plain["type"] == arch.dynamic.relative]
        if count := _fewest_packable(link.plan, int((places % arch.word_size == 0).sum())):
            message = f"{count} relative relocations could be packed, but there is no DT_RELR"
            yield Fault("structure.options", "relr", message, ("an option asks for one",))


def _fewest_packable(plan: Plan, aligned: int) -> int:
    """Return how many of the aligned relative relocations every linker would pack.

    A linker may leave out those in sections that are read-only or not aligned to a word."""
    sections = (s for s in plan.live if s.is_loaded and not is_eh_frame(s))
    doubtful = (s for s in sections if s.align < plan.arch.word_size or not s.flags & SHF.WRITE)
    rows = (plan.arch.relocations[r.type] for s in doubtful for r in s.relocations)
    return max(aligned - sum(map(plan.arch.holds_address, rows)), 0)


def _check_relative_count(arch: Arch, image: Image) -> Faults:
    """Check DT_RELACOUNT. glibc applies that many entries as RELATIVE, whatever their types."""
    tag = arch.relocation_format.count_tag
    count = image.tags.get(tag, 0)
    kinds, wanted = image.relocations.table["type"][:count], arch.dynamic.relative
    wide = [kind for kind, meant in arch.wide_types.items() if meant == wanted]  # x32's RELATIVE64.
    relative = sum(int((kinds == kind).sum()) for kind in (wanted, *wide))
    if relative < count:
        message = f"DT_{tag.name} is {count}, but only {relative} of the first {count} are RELATIVE"
        yield Fault(_RULE, "count", message)
