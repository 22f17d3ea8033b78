"""Auditing a PE image against its plan. It reads only what a loader reads, so no symbol table."""

from collections.abc import Iterator

from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import Unsupported
from linkmodel.pe.abi import BASED, DIRECTORY, DLLCHARACTERISTICS, FILE, SCN
from linkmodel.pe.image import Image, read_image
from linkmodel.pe.plan import Plan
from linkmodel.pe.structure import structure_faults
from linkmodel.pe.tables import read_base_relocations, read_exports
from linkspec.backends.pe.check_delay import check_delay
from linkspec.backends.pe.check_exports import check_exports
from linkspec.backends.pe.check_imports import check_imports, find_descriptors, import_tables
from linkspec.backends.pe.check_pieces import check_pieces
from linkspec.backends.pe.check_sites import PeSites
from linkspec.backends.pe.layout import FieldReader, PeLayout
from linkspec.backends.pe.result import PeAudit
from linkspec.results import Code

_MOST_CHOICES = 64
_DIRECTORIES = {
    DIRECTORY.EXPORT: "the export table",
    DIRECTORY.EXCEPTION: "the table of functions",
    DIRECTORY.BASERELOC: "the base relocations",
}
# A loader acts on each of these directories, but no link that the model can plan needs one.
_UNASKED = (
    *(DIRECTORY.RESOURCE, DIRECTORY.TLS, DIRECTORY.LOAD_CONFIG),
    *(DIRECTORY.BOUND_IMPORT, DIRECTORY.COM_DESCRIPTOR),
)


def audit_image(plan: Plan, data: bytes) -> PeAudit:
    """Where a linker may choose among definitions, the choices that give fewest findings are
    used."""
    best, choices = _audit(plan, data), dict[str, str]()
    others = [(name, file) for name, files in plan.alternatives.items() for file in files[1:]]
    last = dict(others)
    obstacle = None
    for trial in [last, *({name: file} for name, file in others[:_MOST_CHOICES])]:
        if trial and best.findings:
            try:
                audit = _audit(plan.with_choices(choices | trial), data)
            except Unsupported as why:
                obstacle = f"beyond the model, if the linker chose another definition: {why}"
                continue
            if len(audit.findings) < len(best.findings):
                best, choices = audit, choices | trial
    if obstacle and best.findings:  # The choice that could not be planned may explain them.
        return PeAudit(plan=plan).note(Code.NO_PLAN, obstacle)
    return best


def _audit(plan: Plan, data: bytes) -> PeAudit:
    audit = PeAudit(plan=plan)
    try:
        image = read_image(plan.command.output, data)
        if faults := list(structure_faults(image)):
            raise FormatError(f"{image.name}: {faults[0]}")
        for complaint in _header_faults(plan, image):
            audit.fault("pe.structure", complaint)
        audit.image = image
        _audit_contents(audit, image)
    except FormatError as damage:
        audit.fault("pe.structure", str(damage))
        total = sum(len(found) for section, found in plan.kept.items() if section in plan.live)
        audit.checked = 0
        audit.unchecked.clear()
        audit.unchecked["the image is damaged"] = total
    return audit


def _header_faults(plan: Plan, image: Image) -> Iterator[str]:
    command = plan.command
    if image.is_dll != command.is_dll:
        yield f"it is {'' if image.is_dll else 'not '}marked as a DLL"
    if command.base not in (None, image.base):
        yield f"its base is {image.base:#x}, not {command.base:#x}"
    if command.subsystem not in (None, image.subsystem):
        yield f"its subsystem is {image.subsystem}, not {command.subsystem}"
    if bool(image.entry) != bool(command.entry):
        yield f"it has {'an' if image.entry else 'no'} entry point"
    is_willing = bool(image.dll_flags & DLLCHARACTERISTICS.DYNAMIC_BASE)
    if (image.can_move, is_willing) != (not command.is_fixed,) * 2:
        yield f"it is marked as {'movable, though fixed' if command.is_fixed else 'fixed'}"
    marks = {
        "nxcompat": image.dll_flags & DLLCHARACTERISTICS.NX_COMPAT,
        "largeaddressaware": image.header.flags & FILE.LARGE_ADDRESS_AWARE,
    }
    for option in (o for o, is_set in marks.items() if o in command.restated and not is_set):
        yield f"it is not marked as /{option} asks"
    for kind, span in ((kind, image.directory(kind)) for kind in DIRECTORY):
        home = image.segment_at(span.start, len(span))
        if span and kind in _UNASKED:
            yield f"it has a {kind.name} directory, which nothing asks for"
        elif span and not (home and home.flags & SCN.MEM_READ):
            yield f"its {kind.name} directory is not within a section that can be read"


def _audit_contents(audit: PeAudit, image: Image) -> None:
    plan = audit.plan
    descriptors, based = find_descriptors(plan, image), read_base_relocations(image)
    check_imports(audit, image, descriptors)
    exports = check_exports(audit, read_exports(image))
    roots = [(e.source, to.address, f"the export {e.name}", "pe.export") for e, to in exports]
    if plan.command.entry:
        roots.insert(0, (plan.command.entry, image.entry, "the entry point", "pe.structure"))

    reader = FieldReader(plan, image, {slot.address: slot for slot in audit.slots}, dict(based))
    tables = [(image.directory(kind), name) for kind, name in _DIRECTORIES.items()]
    layout = PeLayout(reader, [*tables, *import_tables(descriptors)])
    audit.places = layout.recover((plan.symbols[name].definition, at) for name, at, _, _ in roots)
    audit.guessed = {piece.part for piece in layout.recovery.guessed}

    sites = PeSites(audit, layout)
    for root in roots:
        sites.expect(*root)
    sites.check()
    check_pieces(audit, layout)
    for slot in (slot for slot in audit.slots if slot.is_delayed and image.can_move):
        if audit.is_used(slot):
            sites.moving[slot.address] = BASED.DIR64, f"the slot for {slot}"
        else:
            sites.unused.add(slot.address)
    sites.check_base_relocations(based)
    check_delay(audit, image, descriptors)
    if plan.command.folds:
        audit.note(Code.NOTE, "whether all that could be folded was folded is not checked")
