"""Checks the header, the segments and the load commands, which the kernel and dyld read first."""

from collections.abc import Iterator
from itertools import pairwise
from struct import Struct

from linkmodel.macho.abi import LC, MH, MH_FLAG, PAGE_SIZES, REQUIRED_BY_DYLD, VM_PROT, S
from linkmodel.macho.file import HEADER
from linkmodel.macho.image import LIBRARY_COMMANDS, Image
from linkmodel.macho.plan import Plan
from linkspec.facts.wording import listing
from linkspec.results import Finding

STRUCTURE = "macho.structure"
_DYLD = "/usr/lib/dyld"
UNCHECKED_OPTIONS = (
    *("-order_file", "-headerpad", "-headerpad_max_install_names", "-pagezero_size", "-map"),
    *("-data_const", "-no_data_const", "-no_pie", "-x", "-S"),
)
"""The model accepts these options, but the audit does not check their effect."""
_MACOS = 1
_BUILD_VERSION, _VERSION_MIN = Struct("<8xII"), Struct("<8xI")
# Each row has an option, its opposite, the load command that it adds, and the rule.
_SWITCHES = (
    ("-fixup_chains", "-no_fixup_chains", LC.DYLD_CHAINED_FIXUPS, "macho.chained-fixups"),
    ("-adhoc_codesign", "-no_adhoc_codesign", LC.CODE_SIGNATURE, "macho.code-signature"),
    ("", "-no_uuid", LC.UUID, STRUCTURE),
    ("", "-no_function_starts", LC.FUNCTION_STARTS, STRUCTURE),
)


def unloadable(image: Image) -> Iterator[str]:
    """The reasons for which the image cannot be mapped as its load commands describe."""
    file, page = image.file, PAGE_SIZES[image.file.cpu]
    for command in file.commands:
        if command.kind & REQUIRED_BY_DYLD and command.kind not in set(LC):
            yield f"has the load command {command.kind:#x}, which dyld must know and does not"
    for segment in file.segments:
        if segment.address % page or (segment.data and segment.offset % page):
            yield f"has {segment.name} off a page boundary"
        if len(segment.data) > segment.size or segment.address + segment.size > 1 << 47:
            yield f"has {segment.name} with an impossible size"
        if segment.protection & VM_PROT.WRITE and segment.protection & VM_PROT.EXECUTE:
            yield f"has {segment.name} both writable and executable"
        if segment.protection > 7 or (segment.protection and not segment.protection & VM_PROT.READ):
            yield f"has {segment.name} with the protection {segment.protection:#x}"
        if segment.protection & ~segment.most_protection:
            yield f"has {segment.name} with more protection bits than its `maxprot` allows"
        for section in segment.sections:
            if section.data and section.offset + section.size > segment.offset + len(segment.data):
                yield f"has {section} beyond the bytes that its segment stores"
            if section.segment != segment.name:
                yield f"has {section} in the segment {segment.name}"
            is_stored = section.size and section.type != S.ZEROFILL
            is_shifted = section.offset - segment.offset != section.address - segment.address
            if not segment.holds(section.address, section.size) or (is_stored and is_shifted):
                yield f"has {section} outside its segment, or not where its offset says"
    stored = [(s.offset, len(s.data)) for s in image.segments if s.name == "__LINKEDIT"]
    for at, size in image.tables():
        if size and not any(start <= at <= start + length - size for start, length in stored):
            yield f"has a table outside __LINKEDIT, at the offset {at:#x}"
    if not image.segment_at(image.base, HEADER.size + sum(len(c.data) for c in file.commands)):
        yield "has load commands that are not mapped"
    for parts in (file.segments, file.sections):
        spans = sorted((part.address, part.size, part.name) for part in parts if part.size)
        for (start, size, name), (later, _, other) in pairwise(spans):
            if start + size > later:
                yield f"has {name} and {other} overlapping"


def check_loadable(plan: Plan, image: Image) -> Iterator[Finding]:
    name, command = image.file.name, plan.command
    if (image.file.cpu, image.file.type) != (plan.cpu, command.type):
        yield Finding(STRUCTURE, f"{name} is not an MH_{command.type.name} for {plan.cpu}")
    else:
        yield from (Finding(STRUCTURE, f"{name} {why}") for why in unloadable(image))


def check_commands(plan: Plan, image: Image) -> Iterator[Finding]:
    file, command = image.file, plan.command
    is_program, is_dylib = command.type is MH.EXECUTE, command.type is MH.DYLIB
    flags = {MH_FLAG.DYLDLINK: True, MH_FLAG.TWOLEVEL: not command.is_flat}
    if is_program and not command.has("-no_pie"):
        flags[MH_FLAG.PIE] = True
    if any(plan.takes_part_in_coalescing(name) for name, must in plan.exports.items() if must):
        flags[MH_FLAG.WEAK_DEFINES] = True
    for flag in (flag for flag, is_set in flags.items() if bool(file.flags & flag) != is_set):
        rule = "macho.weak-coalescing" if flag is MH_FLAG.WEAK_DEFINES else STRUCTURE
        yield Finding(rule, f"{file.name} {'lacks' if flags[flag] else 'has'} MH_{flag.name}")
    paths = {
        LC.LOAD_DYLINKER: (STRUCTURE, [_DYLD] if is_program else []),
        LC.ID_DYLIB: ("macho.install-name", [command.install_name] if is_dylib else []),
        LC.RPATH: ("macho.install-name", list(dict.fromkeys(command.values("-rpath")))),
    }
    for kind, (rule, should) in paths.items():
        if (found := list(dict.fromkeys(image.paths(kind)))) != should:
            message = f"{file.name} has as LC_{kind.name} {listing(found)}, not {listing(should)}"
            yield Finding(rule, message)
    versions = {library.install_name: library.versions for library in reversed([*plan.libraries])}
    recorded = [(*each, command.versions) for each in image.versions(LC.ID_DYLIB).items()]
    recorded += ((n, v, versions.get(n, v)) for n, v in image.versions(*LIBRARY_COMMANDS).items())
    for name, has, wanted in (each for each in recorded if each[1] != each[2]):
        said = f"the versions {_dotted(has)} for {name}, not {_dotted(wanted)}"
        yield Finding("macho.install-name", f"{file.name} records {said}")
    yield from (Finding("macho.dylibs", f"{file.name} {why}") for why in _libraries(plan, image))


def _dotted(versions: tuple[int, ...]) -> str:
    return " and ".join(f"{v >> 16}.{v >> 8 & 0xFF}.{v & 0xFF}" for v in versions)


def _libraries(plan: Plan, image: Image) -> Iterator[str]:
    named = list(dict.fromkeys(install_name for install_name, _ in image.libraries))
    needed = list(dict.fromkeys(library.install_name for library in plan.needed))
    given = {library.install_name for library in plan.libraries}
    if [name for name in named if name in needed or name not in given] != needed:
        yield f"names the libraries {listing(named)}, not {listing(needed)}"
        return
    targets = [plan.symbols[name] for name in plan.imported_names]
    for library, modes in plan.libraries.items():
        commands = {kind for name, kind in image.libraries if name == library.install_name}
        is_required = any(t.library is library and not plan.is_weak_import(t) for t in targets)
        if (LC.REEXPORT_DYLIB in commands) != ("reexport" in modes):
            verb = "does not re-export" if "reexport" in modes else "re-exports"
            yield f"{verb} {library.name}"
        elif "weak" in modes and commands - {LC.LOAD_WEAK_DYLIB}:
            yield f"cannot start without {library.name}, which was given as weak"
        elif is_required and commands == {LC.LOAD_WEAK_DYLIB}:
            yield f"names {library.name} as weak, and cannot do without it"


def check_options(plan: Plan, image: Image) -> Iterator[Finding]:
    """Checks the effect of the options that choose a form, such as -fixup_chains."""
    command, file = plan.command, image.file
    for on, off, kind, rule in _SWITCHES:
        given = command.last(on, off)
        if given and (given == on) != bool(file.all(kind)):
            if given == "-fixup_chains" and command.has("-no_pie"):  # Chained fixups need a PIE.
                continue
            verb = "lacks" if given == on else "has"
            yield Finding(rule, f"{file.name} {verb} LC_{kind.name}, despite {given}")
    if command.has("-init_offsets") and any(is_pointer for _, is_pointer in image.initialisers()):
        kind_name = S.MOD_INIT_FUNC_POINTERS.name
        yield Finding("macho.initialisers", f"{file.name} has S_{kind_name}, despite -init_offsets")
    older = file.fields(_VERSION_MIN, LC.VERSION_MIN_MACOSX)
    platform = (_MACOS, *older) if older else file.fields(_BUILD_VERSION, LC.BUILD_VERSION)
    if command.oldest_system and platform != (_MACOS, command.oldest_system):
        yield Finding(STRUCTURE, f"{file.name} is not marked for the macOS of -platform_version")
    guards_null = any(s.holds(0) and not s.protection for s in file.segments)
    if command.type is MH.EXECUTE and not guards_null and not command.has("-pagezero_size"):
        yield Finding(STRUCTURE, f"{file.name} has no __PAGEZERO")
