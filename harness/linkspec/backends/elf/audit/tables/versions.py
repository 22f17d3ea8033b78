"""The version tables: those that a file defines, and those that it demands of its libraries."""

from collections import Counter

from linkmodel.formats.elf.abi import DT, VER_NDX_GLOBAL, VERSYM_HIDDEN
from linkmodel.formats.elf.hash_tables import sysv_hash
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import VERDEF, VERNAUX, VERNEED
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.tally import Fault, Faults

_DEFINED, _NEEDED = "version.script", "version.import"
_RELR_VERSION = "GLIBC_ABI_DT_RELR"


def check_versions(plan: Plan, image: Image) -> Faults:
    yield from _check_records(image)
    offered = {library.needed_name: _defined(library.image) for library in plan.libraries}
    for version in image.versions.values():
        rule = _NEEDED if version.library else _DEFINED
        if version.hash != sysv_hash(version.name):
            message = f"version {version.name} has a wrong hash, so it never matches"
            yield Fault(rule, "hash", message)
        if version.library is None:
            continue
        demand = f"version {version.name} is demanded of {version.library}"
        if version.library not in image.needed:
            yield Fault(rule, "library", f"{demand}, which DT_NEEDED does not list")
        elif version.name not in offered.get(version.library, {version.name}) | {_RELR_VERSION}:
            yield Fault(rule, "unmet", f"{demand}, which does not define it")
    if plan.command.output is Output.SHARED:
        defined = _defined(image)
        for wanted in plan.versions:
            if wanted.name not in defined:
                yield Fault(_DEFINED, "undefined", f"version {wanted.name} is not defined")
    for symbol in image.symbols:
        index = symbol.versym & ~VERSYM_HIDDEN
        if index > VER_NDX_GLOBAL and index not in image.versions:
            message = f"{symbol.name} has version index {index}, which no record has"
            yield Fault("structure.dynamic", "versym", message)
    yield from _check_relr_demand(plan, image)


def _defined(image: Image) -> set[str]:
    return {version.name for version in image.versions.values() if version.library is None}


def _check_records(image: Image) -> Faults:
    """glibc follows the links between records, and other readers trust the counts."""
    rule, tags = "structure.dynamic", image.tags
    definitions = [fields for _, fields in image.chain(VERDEF, tags.get(DT.VERDEF))]
    needs = list(image.chain(VERNEED, tags.get(DT.VERNEED)))
    for tag, count in ((DT.VERDEFNUM, len(definitions)), (DT.VERNEEDNUM, len(needs))):
        if tags.get(tag, count) != count:
            message = f"DT_{tag.name} is {tags[tag]}, but there are {count} records"
            yield Fault(rule, "count", message)
    if any(fields[0] != 1 for fields in (*definitions, *(fields for _, fields in needs))):
        yield Fault(rule, "revision", "a version record's own revision is not 1")
    indices = Counter(index for _, _, index, *_ in definitions)
    for address, (_, count, file, aux, _) in needs:
        own = [fields[2] & ~VERSYM_HIDDEN for _, fields in image.chain(VERNAUX, address + aux)]
        indices.update(own)
        if len(own) != count:
            message = (
                f"{image.string(file)} is asked for {len(own)} versions, but vn_cnt is {count}"
            )
            yield Fault(rule, "count", message)
    for index, count in indices.items():
        if count > 1:
            yield Fault(rule, "index", f"{count} versions share the index {index}")


def _check_relr_demand(plan: Plan, image: Image) -> Faults:
    """glibc refuses a user of its own that has DT_RELR and does not demand this version."""
    # lld's `--pack-dyn-relocs=relr` is documented not to, for other loaders' sake.
    is_for_glibc = any(typed[-1].endswith("pack-relative-relocs") for typed in plan.command.options)
    if not (is_for_glibc and image.tags.get(DT.RELRSZ) and DT.VERNEED in image.tags):
        return
    is_offered = any(_RELR_VERSION in _defined(library.image) for library in plan.needed)
    if is_offered and all(version.name != _RELR_VERSION for version in image.versions.values()):
        yield Fault(_NEEDED, "relr", f"there is a DT_RELR, but {_RELR_VERSION} is not demanded")
