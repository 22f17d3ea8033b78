"""The chapters of `explain` for a Mach-O case: objects, each link, and the pointers over time."""

from functools import partial

from linkmodel.macho.file import read_macho
from linkmodel.macho.indirect import indirect_entries
from linkmodel.macho.plan import Plan
from linkmodel.macho.references import read_object
from linkspec.backends.backend import Examination
from linkspec.backends.macho.audit import MachOAudit
from linkspec.backends.macho.build import SYSTEM_STUB
from linkspec.explain.chapters import (
    ABOUT_RELOCATIONS,
    Chapters,
    ResolutionList,
    tell_ending,
    tell_slots,
)
from linkspec.explain.layout import Lines, paragraph, spelled, table
from linkspec.facts.macho import letters
from linkspec.facts.wording import word_for
from linkspec.run.trace import Trace
from linkspec.spec.macho import COMMANDS, SECTION_TYPES
from linkspec.toolchain.steps import Step

Found = Examination[Plan, MachOAudit]
_spelled = partial(spelled, prefix=1)


def _tell_object(name: str, data: bytes) -> Lines:
    file = read_macho(name, data)
    sections = [(s, word_for(s.type, SECTION_TYPES), s.size, s.align) for s in file.sections]
    yield from table(("section", "type", "size", "align"), sections)
    symbols = []
    for symbol in (symbol for symbol in file.symbols if not symbol.name.startswith("ltmp")):
        where = "common" if symbol.is_common else "undefined" if symbol.is_undefined else "absolute"
        where = file.sections[symbol.section - 1].name if symbol.section else where
        bind = ("weak" if symbol.is_weak else "global") if symbol.is_external else "local"
        symbols.append((where, bind, _spelled(symbol.name)))
    yield from table(("where", "binding", "symbol"), symbols)
    relocations = [
        (f"{section.name}+{atom.start + r.offset:#x}", r.type, r.addend, _spelled(r.label))
        for section, atoms in read_object(file).atoms.items()
        for atom in atoms
        for r in atom.references
    ]
    yield from table(("place", "relocation", "addend", "symbol"), relocations)


def _tell_additions(found: Found, step: Step) -> Lines:
    yield from paragraph(f"{SYSTEM_STUB.name} is a text stub: it lists what libSystem exports.")


def _tell_resolution(found: Found, output: str) -> Lines:
    plan, resolved = found.plans[output], ResolutionList()
    fates = [
        (member.name, f"extracted for {_spelled(why)}") for member, why in plan.members.items()
    ]
    yield from table(
        ("archive member", "outcome"), fates + [(m.name, "left out") for m in plan.unextracted]
    )
    yield from paragraph(resolved.HEADING)
    for name, target in plan.symbols.items():
        if any(error.symbol == name for error in plan.errors):
            yield from resolved.tell_error(_spelled(name))
        else:
            places = [f"{d.file} ({d.rank.name.lower()})" for d in target.definitions]
            winner, *losers = places or [target.origin]
            yield from resolved.tell(_spelled(name), winner, losers, target.rule)
    kept = {*plan.live, *(atom for atom, _ in plan.initialisers)}
    atoms = (atom for obj in plan.objects for own in obj.atoms.values() for atom in own)
    dropped = [(atom,) for atom in atoms if atom.size and atom not in kept]
    yield from table(("not needed",), dropped, "The linker may leave these atoms out:")


def _tell_image(found: Found, output: str) -> Lines:
    audit = found.audits[output]
    if (layout := audit.layout) is None:
        return
    image, library_of = layout.image, layout.pointers.library_of
    kinds = ", ".join(word_for(c.kind, COMMANDS) for c in image.file.commands)
    yield from paragraph(f"The output has a header and these load commands: {kinds}.")
    segments = [
        (s.name, hex(s.address), letters(s.final_protection), " ".join(c.name for c in s.sections))
        for s in image.file.segments
    ]
    yield from table(("segment", "address", "access", "sections"), segments)
    yield from paragraph("The audit found each atom by its bytes and by the references to it:")
    places = sorted((at, str(atom)) for atom, at in layout.places.items() if atom.size)
    yield from table(("address", "atom"), [(hex(at), atom) for at, atom in places])
    sites = sorted(audit.sites, key=lambda site: site.place)
    rows = [(hex(at), r.type.partition("_RELOC_")[2], r.label, chain) for _, r, at, chain in sites]
    yield from table(("place", "relocation", "symbol", "reaches"), rows, ABOUT_RELOCATIONS)
    left = []
    for fixup in (*image.fixups, *image.lazy_binds):
        to = f"{fixup.name} from {library_of(fixup.ordinal)}" if fixup.name else hex(fixup.addend)
        left.append((hex(fixup.address), fixup.kind, to))
    form = "chained through the pointers themselves" if image.is_chained else "as opcodes"
    lead = (
        f"These fixups are left for dyld, {form}. A bind stores the address of a symbol. "
        "A rebase adds the slide, which is the distance by which dyld has moved the image:"
    )
    yield from table(("pointer", "fixup", "to"), left, lead)
    lead = (
        "The indirect symbol table names each stub and symbol pointer. The field reserved1 of a "
        "section's header has the position in the table at which its own entries start:"
    )
    entries = indirect_entries(image.file)
    named = [(e.section.name, hex(e.address), e.position, e.name or "(local)") for e in entries]
    yield from table(("section", "address", "position", "symbol"), named, lead)
    exports = image.exports.items()
    exported = [(_spelled(n), hex(e.value), "weak" if e.is_weak else "") for n, e in exports]
    lead = "The export trie has the symbols that dyld can find, each as an offset from the header:"
    yield from table(("export", "offset", ""), sorted(exported), lead)


def _tell_run(found: Found, trace: Trace) -> Lines:
    if trace.modules:
        yield from paragraph(
            f"The model of dyld maps {', '.join(trace.modules)}, each slid to another address. It "
            "rebases and binds their pointers, runs their initialisers, and calls the entry point."
        )
    assert found.spec.run
    for stated in found.spec.run.rebind:
        yield from paragraph(
            f"At `{stated.at}`, the spec has {stated.slot} looked up in the indirect symbol table, "
            f"and its pointers overwritten with the address of {stated.to}."
        )
    yield from tell_slots(
        trace,
        "A lazy pointer leads into __stub_helper, which gives dyld_stub_binder an offset in the "
        "lazy bind table. The binder writes the pointer, so later calls skip the helper.",
    )
    yield from tell_ending(trace, found.build)


CHAPTERS: Chapters[Plan, MachOAudit] = Chapters(
    about_objects=(
        "A section's name has two parts: the segment that it will go to, and its own. Every name "
        "of C or C++ gets an underscore in front. Each symbol starts an atom, which the linker may "
        "move or drop on its own. Each relocation marks a field that the linker must fill in."
    ),
    tell_object=_tell_object,
    tell_additions=_tell_additions,
    tell_plan=_tell_resolution,
    tell_output=_tell_image,
    tell_run=_tell_run,
)
