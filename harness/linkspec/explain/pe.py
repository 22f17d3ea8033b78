"""The chapters of `explain` for a PE case: objects, each link, and the import tables over time."""

from linkmodel.pe.abi import CLASS, permissions
from linkmodel.pe.library import Import
from linkmodel.pe.plan import Plan
from linkmodel.pe.read_coff import read_coff
from linkmodel.pe.symbols import Definition, Kind
from linkmodel.pe.tables import read_base_relocations, read_exports
from linkspec.backends.backend import Examination
from linkspec.backends.pe.build import RUNTIME_LIBRARY, SYSTEM_LIBRARY
from linkspec.backends.pe.plan_facts import own_members
from linkspec.backends.pe.result import PeAudit
from linkspec.explain.chapters import (
    ABOUT_RELOCATIONS,
    Chapters,
    ResolutionList,
    tell_ending,
    tell_slots,
)
from linkspec.explain.layout import Lines, paragraph, prose, spelled, table
from linkspec.facts.wording import word_for
from linkspec.run.trace import Trace
from linkspec.spec.pe import BASED_NAMES, SELECTIONS
from linkspec.toolchain.build import Build
from linkspec.toolchain.steps import Step

Found = Examination[Plan, PeAudit]
_RUNTIME = (RUNTIME_LIBRARY, SYSTEM_LIBRARY)


def _tell_object(name: str, data: bytes) -> Lines:
    file = read_coff(name, data)
    shown = [s for s in file.sections if s.is_loaded and s.size]
    shown = [section for section in shown if section.group not in (".pdata", ".xdata")]
    kinds = {s: word_for(s.comdat.selection, SELECTIONS) if s.comdat else "none" for s in shown}
    rows = [(s.name, permissions(s.flags), s.size, s.align, kinds[s]) for s in shown]
    yield from table(("section", "flags", "size", "align", "COMDAT"), rows)
    symbols = []
    for symbol in file.symbols.values():
        section = file.section_of(symbol)
        is_own = section in shown and section and symbol.name != section.name
        if symbol.storage != CLASS.FILE and (symbol.is_global or is_own):
            where = "common" if symbol.is_common else "absolute" if symbol.section else "undefined"
            where = f"{section.name}+{symbol.value:#x}" if section else where
            bind, name = "global" if symbol.is_global else "local", spelled(symbol.name)
            if symbol.fallback is not None:
                bind, name = "weak", f"{name}, or else {file.symbols[symbol.fallback].name}"
            symbols.append((where, bind, name))
    yield from table(("where", "binding", "symbol"), symbols)
    relocations = [
        (f"{s.name}+{r.offset:#x}", r.type.name, r.addend, spelled(file.symbols[r.symbol].name))
        for s in shown
        for r in s.relocations
    ]
    yield from table(("place", "relocation", "addend", "symbol"), relocations)
    for section in (section for section in file.sections if section.name == ".drectve"):
        options = section.data.decode(errors="replace").strip("\0 ")
        yield from ("", *prose(f"It gives the linker these options: {options}", "  "))


def _tell_additions(found: Found, step: Step) -> Lines:
    yield from paragraph(
        f"The spec says `{' '.join(step.own_arguments)}`. The rest sets the linker's defaults and "
        "adds the start-up code, whose own names are not shown here."
    )


def _is_own(file: str, build: Build) -> bool:
    return file.partition("(")[0] in build.own_files


def _tell_resolution(found: Found, output: str) -> Lines:
    plan = found.audits[output].plan if output in found.audits else found.plans[output]
    build, resolved = found.build, ResolutionList()
    rows = [
        (
            f"{m.library}({m.member.symbol})" if isinstance(m.member, Import) else m.member.name,
            f"extracted: {m.wanted_by}" + (f" needs {spelled(m.symbol)}" if m.symbol else ""),
        )
        for m in plan.members
        if m.library not in _RUNTIME
    ]
    rows += [(m.name, "left out") for m in own_members(plan) if m not in plan.objects]
    yield from table(("library member", "outcome"), rows)
    yield from paragraph(resolved.HEADING)
    own = (s.name for file in plan.objects if _is_own(file.name, build) for s in file.globals)
    for name in dict.fromkeys(name for name in own if not name.startswith(".")):
        target = plan.symbols[name]
        if any(error.symbol == name for error in plan.errors):
            yield from resolved.tell_error(spelled(name))
        elif not target.definition.file.startswith(_RUNTIME):
            winner, *losers = map(_describe, (target.definition, *target.losers))
            yield from resolved.tell(spelled(name), winner, losers, target.rule)
    lost = "another COMDAT section was chosen"
    dropped = [
        (section, lost if section in plan.discarded else "not needed")
        for file in plan.objects
        for section in file.sections
        if section in plan.discarded or (section in plan.kept and section not in plan.live)
        if _is_own(file.name, build) and section.size and section.is_loaded
    ]
    yield from table(("dropped section", "why"), dropped)


def _describe(definition: Definition) -> str:
    if definition.imported:
        return f"{definition.kind.value}, for {definition.imported.wanted} from {definition.file}"
    if definition.kind in (Kind.COMMON, Kind.ABSOLUTE):
        return f"{definition.file} ({definition.kind.value}, {definition.value})"
    return definition.file if definition.section else definition.kind.value


def _tell_image(found: Found, output: str) -> Lines:
    audit, build = found.audits[output], found.build
    if (image := audit.image) is None:
        return
    yield from paragraph(
        f"The image's preferred base is {image.base:#x}. The addresses below count from there. "
        "The audit found each section by its bytes and by the references to it:"
    )
    places = ((at, str(part)) for part, at in audit.places.items() if _is_own(part.file, build))
    homes = ((at, name, image.segment_at(at)) for at, name in sorted(places))
    rows = [(hex(at), home.name, permissions(home.flags), name) for at, name, home in homes if home]
    yield from table(("address", "in", "flags", "part"), rows)
    sites = [
        (hex(place), reference.relocation.type.name, spelled(reference.name), chain)
        for section, reference, place, chain in sorted(audit.sites, key=lambda site: site.place)
        if _is_own(section.file, build) and section.group != ".pdata"
    ]
    yield from table(("place", "relocation", "symbol", "reaches"), sites, ABOUT_RELOCATIONS)
    exports = read_exports(image)
    names = {ordinal: name for name, ordinal in exports.names}
    entries = [
        (e.ordinal, spelled(names.get(e.ordinal, "(no name)")), e.forward or hex(e.address))
        for e in exports.entries.values()
    ]
    lead = "The export table has what other images can import, by name or by ordinal:"
    yield from table(("ordinal", "export", "at"), entries, lead)
    slots = [
        (hex(slot.address), slot, "at its first call" if slot.is_delayed else "by the loader")
        for slot in audit.slots
    ]
    lead = "The import address table has a slot for the address of each import:"
    yield from table(("slot", "import", "filled"), slots, lead)
    fields = [(hex(at), BASED_NAMES[kind]) for at, kind in read_base_relocations(image)]
    lead = "If the loader moves the image, it adds the distance to these fields:"
    yield from table(("field", "base relocation"), fields, lead)


def _tell_run(found: Found, trace: Trace) -> Lines:
    if trace.modules:
        yield from paragraph(
            f"During this run the model of Windows's loader maps {', '.join(trace.modules)}. It "
            "applies the base relocations of each image that it moves, and fills the import "
            "address tables. It calls a DLL's entry point after those of the DLLs that it needs."
        )
    yield from tell_slots(
        trace,
        "A lazy slot leads to a stub, which calls the delay-load helper. That loads the DLL, "
        "looks the name up and writes the slot. Later calls go straight to the function.",
    )
    yield from tell_ending(trace, found.build)


CHAPTERS: Chapters[Plan, PeAudit] = Chapters(
    about_objects=(
        "A COFF object has sections, symbols and relocations, as an ELF one has. A relocation's "
        "addend is in the field that it patches. A name that begins with __imp_ is the slot for "
        "an import's address. Empty sections, unwind tables and debug data are left out here."
    ),
    tell_object=_tell_object,
    tell_additions=_tell_additions,
    tell_plan=_tell_resolution,
    tell_output=_tell_image,
    tell_run=_tell_run,
)
