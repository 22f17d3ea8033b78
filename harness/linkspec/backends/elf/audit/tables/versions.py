"""Checks the version tables: the versions that a file defines, and those that it needs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from linkmodel.formats.elf.abi import DT, VER_FLG_BASE, VER_NDX_GLOBAL, VERSYM_HIDDEN
from linkmodel.formats.elf.hash_tables import sysv_hash
from linkmodel.formats.elf.image import DynamicSymbol, Image
from linkmodel.formats.elf.records import HALF, VERDAUX, VERDEF, VERNAUX, VERNEED
from linkmodel.formats.errors import FormatError
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.ownership import checked, unchecked
from linkspec.backends.elf.audit.tally import Fault, Faults

_DEFINED, _NEEDED, _RULE = "version.script", "version.import", "structure.dynamic"
_VER_FLG_WEAK = 2
_RELR_VERSION = "GLIBC_ABI_DT_RELR"
_MARKER = "GLIBC_ABI_"
"""The prefix of glibc's versions without symbols. A file needs one to make older loaders refuse
it."""
_UNEXPLAINED = "nothing in the link explains this version record"


def check_versions(plan: Plan, image: Image, symbols: Sequence[DynamicSymbol]) -> Faults:
    try:
        yield from _check_definitions(plan, image)
        yield from _check_needs(plan, image, symbols)
    except FormatError as error:
        yield Fault(_RULE, "versions", str(error))
    yield from _check_indices(image, symbols)
    yield from _check_relr_demand(plan, image)


def version_strings(image: Image) -> Iterator[int]:
    """Yield the offsets in the dynamic string table of the names that the version records use."""
    try:
        for address, (*_, aux, _) in image.chain(VERDEF, image.tags.get(DT.VERDEF)):
            yield from (name for _, (name, _) in image.chain(VERDAUX, address + aux))
        for address, (*_, file, aux, _) in image.chain(VERNEED, image.tags.get(DT.VERNEED)):
            yield file
            yield from (name for _, (*_, name, _) in image.chain(VERNAUX, address + aux))
    except FormatError:
        return  # `check_versions` reports it.


def _defined(image: Image) -> dict[str, int]:
    """Map the name of each version that the file defines to its flags."""
    return {each.name: each.flags for each in image.versions.values() if each.library is None}


def _check_list(image: Image, count_tag: DT, revisions: list[int]) -> Faults:
    """Check a list's count. glibc follows the links between records, but other readers trust it."""
    if (count := image.tags.get(count_tag, len(revisions))) != len(revisions):
        message = f"DT_{count_tag.name} is {count}, but there are {len(revisions)} records"
        yield Fault(_RULE, "count", message)
    if any(revision != 1 for revision in revisions):
        yield Fault(_RULE, "revision", "a version record's own revision is not 1")


def _check_hash(rule: str, name: str, hashed: int) -> Faults:
    if hashed != sysv_hash(name):
        yield Fault(rule, "hash", f"version {name} has a wrong hash, so it never matches")


def _check_definitions(plan: Plan, image: Image) -> Faults:
    records = list(image.chain(VERDEF, image.tags.get(DT.VERDEF)))
    yield from _check_list(image, DT.VERDEFNUM, [fields[0] for _, fields in records])
    parents = {version.name: version.parents for version in plan.versions}
    for address, (_, flags, index, count, hashed, aux, _) in records:
        listed = list(image.chain(VERDAUX, address + aux))
        name, *others = (image.string(offset) for _, (offset, _) in listed)
        yield checked(address, VERDEF.size)
        yield from (checked(at, VERDAUX.size) for at, _ in listed)
        yield from _check_hash(_DEFINED, name, hashed)
        if count != len(listed):
            message = f"version {name} has {len(listed)} names, but vd_cnt is {count}"
            yield Fault(_RULE, "count", message)
        is_base = bool(flags & VER_FLG_BASE)
        if is_base != (index == VER_NDX_GLOBAL) or not 0 < index < VERSYM_HIDDEN:
            what = "the file's own name" if is_base else f"version {name}"
            should = "index 1 belongs to the one definition that has VER_FLG_BASE, and 0 to none"
            yield Fault(_RULE, "index", f"{what} has the version index {index}", (should,))
        if is_base:
            is_known = plan.command.soname in (None, name)
        else:  # In a program, `.symver` needs no script to declare a version.
            is_known = name in parents or _is_named_by_symbol(plan, name)
        # A linker may leave out the parents, which no loader reads.
        has_known_parents = set(others) <= set(parents.get(name, ()))
        if not (is_known and has_known_parents) or flags & ~(VER_FLG_BASE | _VER_FLG_WEAK):
            yield unchecked(_UNEXPLAINED, address, VERDEF.size)
    if plan.command.output is Output.SHARED:
        defined = _defined(image)
        for name in (name for name in parents if name not in defined):
            yield Fault(_DEFINED, "undefined", f"version {name} is not defined")


def _is_named_by_symbol(plan: Plan, version: str) -> bool:
    return any(target.definition.version == version for target in plan.symbols.values())


def _check_needs(plan: Plan, image: Image, symbols: Sequence[DynamicSymbol]) -> Faults:
    records = list(image.chain(VERNEED, image.tags.get(DT.VERNEED)))
    yield from _check_list(image, DT.VERNEEDNUM, [fields[0] for _, fields in records])
    if not records:
        return
    images = {library.needed_name: library.image for library in plan.libraries}
    used = {symbol.versym & ~VERSYM_HIDDEN for symbol in symbols}
    for address, (_, count, file, aux, _) in records:
        library, listed = image.string(file), list(image.chain(VERNAUX, address + aux))
        yield checked(address, VERNEED.size)
        if count != len(listed):
            message = f"{library} is asked for {len(listed)} versions, but vn_cnt is {count}"
            yield Fault(_RULE, "count", message)
        offered = _defined(images[library]) if library in images else None
        for at, (hashed, flags, index, offset, _) in listed:
            name = image.string(offset)
            demand = f"version {name} is demanded of {library}"
            yield checked(at, VERNAUX.size)
            yield from _check_hash(_NEEDED, name, hashed)
            if library not in image.needed:
                yield Fault(_NEEDED, "library", f"{demand}, which DT_NEEDED does not list")
            elif offered is not None and name not in offered and name != _RELR_VERSION:
                yield Fault(_NEEDED, "unmet", f"{demand}, which does not define it")
            elif not VER_NDX_GLOBAL < index < VERSYM_HIDDEN:
                # With the hidden bit, glibc lets no unversioned definition come first.
                yield Fault(_RULE, "index", f"{demand} under the version index {index:#x}")
            elif not (
                index in used or name.startswith(_MARKER) or _is_named_by_symbol(plan, name)
            ) or (flags not in (0, (offered or {}).get(name)) and not _is_weak(plan, name, flags)):
                yield unchecked(_UNEXPLAINED, at, VERNAUX.size)


def _is_weak(plan: Plan, version: str, flags: int) -> bool:
    """Whether the flags are VER_FLG_WEAK, and rightly so.

    That flag allows a library to lack the version, so every reference to it must be weak."""
    imports = (target for target in plan.symbols.values() if not target.definition.is_in_output)
    is_optional = all(target.weak_reference for target in imports if target.version == version)
    return flags == _VER_FLG_WEAK and is_optional


def _check_indices(image: Image, symbols: Sequence[DynamicSymbol]) -> Faults:
    tags = image.tags
    indices = Counter(fields[2] for _, fields in image.chain(VERDEF, tags.get(DT.VERDEF)))
    for address, (*_, aux, _) in image.chain(VERNEED, tags.get(DT.VERNEED)):
        indices.update(f[2] & ~VERSYM_HIDDEN for _, f in image.chain(VERNAUX, address + aux))
    for index, count in indices.items():
        if count > 1:
            yield Fault(_RULE, "index", f"{count} versions share the index {index}")
    if DT.VERSYM not in tags:
        return
    yield checked(tags[DT.VERSYM], len(symbols) * HALF.size)
    for symbol in symbols:
        index = symbol.versym & ~VERSYM_HIDDEN
        if index > VER_NDX_GLOBAL and index not in image.versions:
            message = f"{symbol.name} has version index {index}, which no record has"
            yield Fault(_RULE, "versym", message)
    if not indices and any(symbols[n].versym for n in image.all_relocations["symbol"].tolist()):
        details = ("glibc looks the indices up in a table that it builds from those records",)
        message = "there is a DT_VERSYM, but neither DT_VERDEF nor DT_VERNEED"
        yield Fault(_RULE, "no-versions", message, details)


def _check_relr_demand(plan: Plan, image: Image) -> Faults:
    """Check that a file with DT_RELR needs the version GLIBC_ABI_DT_RELR.

    glibc refuses such a file without it, if the file uses libc and needs any other version. That is
    so whichever option asked for DT_RELR, although lld adds the version under only one of them."""
    if DT.RELR not in image.tags or DT.VERNEED not in image.tags:
        return
    is_offered = any(
        library.needed_name.startswith("libc.so.") and _RELR_VERSION in _defined(library.image)
        for library in plan.libraries
        if library.needed_name in image.needed
    )
    if is_offered and all(version.name != _RELR_VERSION for version in image.versions.values()):
        message = f"there is a DT_RELR, but {_RELR_VERSION} is not demanded"
        yield Fault(_NEEDED, "relr", message, ("glibc refuses to load such a file",))
