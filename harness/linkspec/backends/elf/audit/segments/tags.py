"""Checks that an option, an input or a table explains each dynamic tag and flag.

The tables that the tags point to are checked in `tables` and `accounts`.
"""

import numpy as np

from linkmodel.formats.elf.abi import DF, DF_1, DT, EM, PF, PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.properties import claims_landing_pads
from linkmodel.formats.elf.tables import NONE
from linkmodel.link.options.command import Command, Output
from linkmodel.link.options.table import Z_DYNAMIC_FLAGS
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.ownership import Freedom, checked, free, unexplained
from linkspec.backends.elf.audit.segments.android import tagging_tags
from linkspec.backends.elf.audit.segments.expected import Expected
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "structure.dynamic-tags"

# The tag of each table, and those that give its size or format.
_TABLES: dict[int, tuple[DT, ...]] = {
    DT.STRTAB: (DT.STRSZ,),
    DT.SYMTAB: (DT.SYMENT, DT.HASH, DT.GNU_HASH, DT.VERSYM),
    DT.VERDEF: (DT.VERDEFNUM,),
    DT.VERNEED: (DT.VERNEEDNUM,),
    DT.RELA: (DT.RELASZ, DT.RELAENT, DT.RELACOUNT),
    DT.REL: (DT.RELSZ, DT.RELENT, DT.RELCOUNT),
    DT.RELR: (DT.RELRSZ, DT.RELRENT),
    DT.ANDROID_RELA: (DT.ANDROID_RELASZ, DT.RELAENT, DT.RELACOUNT),
    DT.ANDROID_REL: (DT.ANDROID_RELSZ, DT.RELENT, DT.RELCOUNT),
    DT.ANDROID_RELR: (DT.ANDROID_RELRSZ, DT.ANDROID_RELRENT),
    DT.JMPREL: (DT.PLTRELSZ, DT.PLTREL),
    DT.PREINIT_ARRAY: (DT.PREINIT_ARRAYSZ,),
    DT.INIT_ARRAY: (DT.INIT_ARRAYSZ,),
    DT.FINI_ARRAY: (DT.FINI_ARRAYSZ,),
}
_DESCRIBING = frozenset(tag for tags in _TABLES.values() for tag in tags)
_CHECKED = frozenset((*_TABLES, DT.NEEDED, DT.SONAME, DT.RPATH, DT.RUNPATH, DT.FLAGS, DT.FLAGS_1))
# glibc no longer binds TLS descriptors lazily, and musl never did.
_VALUE_IGNORED = frozenset(
    (DT.DEBUG, DT.SYMBOLIC, DT.TEXTREL, DT.BIND_NOW, DT.TLSDESC_PLT, DT.TLSDESC_GOT)
)
_AARCH64_BTI_PLT, _AARCH64_PAC_PLT = 0x70000001, 0x70000003

# The tags that make the loader open other files. Each has an option of the same name.
OPEN_OTHER_FILES = (DT.DEPAUDIT, DT.AUDIT, DT.AUXILIARY, DT.FILTER)
_KNOWN_FLAGS: dict[int, int] = {DT.FLAGS: sum(DF), DT.FLAGS_1: sum(DF_1)}


def check_unasked(link: Expected, image: Image) -> Faults:
    """Report the tags and flags that change how the output loads, although nothing asked for
    them."""
    command = link.command
    yield from _check_other_files(link, image)
    if command.is_program and not command.soname and (name := image.tag_string(DT.SONAME)):
        yield Fault(_RULE, "soname", f"the program has the DT_SONAME {name}, without -soname")
    if not command.rpath:
        yield from _check_search_path(image)
    yield from _check_flags(command, image)
    if link.plan:
        yield from _check_text_relocations(link.plan, image)
        yield from _check_static_tls(link.plan, image)


def _check_other_files(link: Expected, image: Image) -> Faults:
    for tag in OPEN_OTHER_FILES:
        option = tag.name.lower()
        wanted = link.command.requested(option)
        if not (wanted or tag in image.tags):
            continue
        found = [image.string(value) for kind, value in image.dynamic if kind == tag]
        optional = wanted[:-1] if tag == DT.FILTER else []  # GNU ld keeps only the last.
        if tag == DT.AUXILIARY:  # GNU ld reads a compiler's option such as `-fno-lto` as `-f NAME`.
            optional = [word[2:] for word in link.command.unknown if word.startswith("-f")]
        if tag == DT.DEPAUDIT and link.plan:  # GNU ld passes on those of the libraries.
            optional = [each.image.tag_string(DT.AUDIT) or "" for each in link.plan.libraries]
        if tag in (DT.AUDIT, DT.DEPAUDIT):
            found, wanted, optional = (":".join(x).split(":") for x in (found, wanted, optional))
        for name in filter(None, found):
            if name not in wanted + optional:
                message = f"there is a DT_{tag.name} of {name}, though no option asks for one"
                yield Fault(_RULE, "library", message, ("the loader will open that file",))
        for name in filter(None, wanted):
            if name not in found + optional:
                message = f"no DT_{tag.name} names {name}, despite --{option}"
                yield Fault("structure.options", option, message)


def _check_search_path(image: Image) -> Faults:
    """Check a search path that no `-rpath` asked for.

    GNU ld may have taken it from LD_RUN_PATH, which the audit cannot see."""
    for tag in (tag for tag in (DT.RPATH, DT.RUNPATH) if tag in image.tags):
        path = image.string(image.tags[tag])
        message = f"there is a DT_{tag.name} of {path!r}, without -rpath"
        if path.startswith(("/", "$")):
            why = f"{message}; it is right only if it came from LD_RUN_PATH"
            yield from unexplained(why, *_entry(image, tag))
        else:
            details = ("the loader will look for libraries from the current directory",)
            yield Fault(_RULE, "path", message, details)


def _entry(image: Image, tag: int) -> tuple[int, int]:
    """Return the address and the size of a tag's entry in the dynamic section."""
    segment, size = image.segment(PT.DYNAMIC), image.elf.dyn.size
    assert segment
    return segment.vaddr + size * image.dynamic.index((tag, image.tags[tag])), size


def _check_flags(command: Command, image: Image) -> Faults:
    """Report flags that no option asked for.

    BIND_NOW is not one, as a linker may choose it. Nor is ORIGIN, which glibc and musl ignore."""
    flags, flags_1 = image.tags.get(DT.FLAGS, 0), image.tags.get(DT.FLAGS_1, 0)
    is_library = command.output is Output.SHARED
    if command.symbolic == "none" and (flags & DF.SYMBOLIC or DT.SYMBOLIC in image.tags):
        yield Fault(_RULE, "symbolic", "the output is marked as symbolic, without -Bsymbolic")
    if flags_1 & DF_1.PIE and command.output is Output.PROGRAM:
        yield Fault(_RULE, "pie", "DF_1_PIE is set, without -pie")
    # A library that cannot be opened is reported under structure.options.
    flags_1 &= ~DF_1.ORIGIN & ~(DF_1.NOOPEN if is_library else 0)
    for word, bit in Z_DYNAMIC_FLAGS.items():
        if flags_1 & bit and word not in command.dynamic_flags:
            yield Fault(_RULE, word, f"DF_1_{bit.name} is set, without -z {word}")


def _check_text_relocations(plan: Plan, image: Image) -> Faults:
    """Report a needless DT_TEXTREL. It makes the loader write to code, which some systems
    forbid."""
    is_left_open = plan.command.text_relocations is None and not plan.script.source.has_sections
    if not (image.has_text_relocations and is_left_open) or plan.text_relocations:
        return
    places = np.append(image.all_relocations["offset"].astype(np.int64), image.relr_places)
    patched = set(image.loads_at(places).tolist()) - {NONE}
    if all(image.loads[number].flags & PF.W for number in patched):
        message = "the output is marked as having text relocations, but has none"
        yield Fault(_RULE, "text", message)


def _check_static_tls(plan: Plan, image: Image) -> Faults:
    """Require DF_STATIC_TLS of a library whose TLS variables must lie at fixed offsets."""
    if plan.command.is_program or image.tags.get(DT.FLAGS, 0) & DF.STATIC_TLS:
        return
    if any((image.all_relocations["type"] == kind).any() for kind in plan.arch.static_tls_types):
        message = "the library uses initial-exec TLS, but DF_STATIC_TLS is not set"
        fault = Fault(_RULE, "static-tls", message)
        yield fault.exempt("static-tls-unmarked", when=plan.arch.machine in (EM.AARCH64, EM.ARM))


def writes_reserved_words(plan: Plan, image: Image) -> bool:
    """Whether the loader stores its resolver's address at DT_PLTGOT."""
    is_lazy = not image.binds_now and (image.interpreter or not plan.command.is_program)
    return DT.JMPREL in image.tags and bool(is_lazy or plan.arch.loading.always_reserves)


def account_for_tags(plan: Plan, image: Image) -> Faults:
    """Mark each entry of the dynamic section as checked, free or unchecked."""
    segment, tags, size = image.segment(PT.DYNAMIC), image.tags, image.elf.dyn.size
    if segment is None:
        return
    described = {tag for table in _TABLES if table in tags for tag in _TABLES[table]}
    tagging = tagging_tags(plan.command, image)
    address, word = segment.vaddr, size // 2
    yield checked(address, (len(image.dynamic) + 1) * size)
    for tag, value in image.dynamic:
        if tag in _KNOWN_FLAGS and (unknown := value & ~_KNOWN_FLAGS[tag]):
            why = f"DT_{DT(tag).name} has the unknown flags {unknown:#x}"
            yield from unexplained(why, address + word, word)
        elif tag in _CHECKED or tag in described or tag in OPEN_OTHER_FILES or tag in tagging:
            pass
        elif tag in (DT.INIT, DT.FINI):
            target = plan.symbols.get(plan.command.init if tag == DT.INIT else plan.command.fini)
            if not (target and target.definition.kind is Kind.SECTION):
                why = f"no function of the inputs accounts for DT_{DT(tag).name}"
                yield from unexplained(why, address + word, word)
        elif tag in _VALUE_IGNORED or _is_mark(plan, image, tag):
            yield free(Freedom.IGNORED_TAG_VALUE, address + word, word)
        elif tag == DT.PLTGOT:
            if not writes_reserved_words(plan, image):
                yield free(Freedom.IGNORED_TAG_VALUE, address + word, word)
        elif tag not in _DESCRIBING:
            yield from unexplained(f"the dynamic tag {tag:#x} is unknown", address, size)
        elif value:
            why = f"DT_{DT(tag).name} describes a table that is not there"
            yield from unexplained(why, address, size)
        address += size
    # Linkers leave spare entries for tools that add tags.
    rest = image.stored_from(address)[: max(segment.vaddr + segment.filesz - address, size)]
    later_tags = np.frombuffer(rest, f"<u{word}", len(rest) // size * 2)[::2]
    spare = int(np.append(later_tags != 0, True).argmax())
    yield free(Freedom.SPARE_TAGS, address + word, max(spare * size - word, word))


def _is_mark(plan: Plan, image: Image, tag: int) -> bool:
    """Whether this is an expected CPU-specific tag whose presence matters, but not its value."""
    variant = plan.arch.variant_calls
    if plan.arch.machine == EM.AARCH64 and tag == _AARCH64_BTI_PLT:
        return claims_landing_pads(image)
    if plan.arch.machine == EM.AARCH64 and tag == _AARCH64_PAC_PLT:
        return bool(plan.command.requested("z:pac-plt"))
    return variant is not None and tag == variant.tag
