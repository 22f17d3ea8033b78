"""Checks that each live atom is in the output, unchanged and with the right permissions."""

from collections.abc import Collection, Iterator

from linkmodel.macho.abi import VM_PROT, WORD
from linkmodel.macho.atoms import Atom, Use
from linkmodel.macho.opcodes import Fixup
from linkspec.backends.macho.layout import MachOLayout
from linkspec.backends.macho.pointers import BINDER
from linkspec.facts.macho import letters
from linkspec.recover.pieces import first_difference, is_blank
from linkspec.results import Finding

_COMPILERS_SECTIONS = (
    *("__text", "__const", "__data", "__bss", "__common", "__StaticInit", "__gcc_except_tab"),
    *("__textcoal_nt", "__const_coal", "__datacoal_nt", "__ustring", "__got", "__cfstring"),
)


def check_atoms(layout: MachOLayout, misresolved: Collection[Atom]) -> Iterator[Finding]:
    image, recovery = layout.image, layout.recovery
    for atom in dict.fromkeys([*layout.plan.live, *recovery.suggested]):
        if atom in layout.places or atom in misresolved:
            continue
        if atom in recovery.suggested:
            yield _why_misplaced(layout, atom, recovery.suggested[atom])
        elif atom.references or not is_blank(atom):
            rule = "gc.keeps-reachable" if layout.plan.command.has("-dead_strip") else None
            yield Finding(rule or "layout.contents", f"{atom} is not in the output")
    for atom, address in ((atom, at) for atom, at in layout.places.items() if atom.size):
        homes = [s for s in image.file.sections if 0 <= address - s.address <= s.size - atom.size]
        if not homes:
            yield Finding("layout.no-overlap", f"{atom}, at {address:#x}, is in no section")
        elif not layout.suits(atom, address) and (segment := image.segment_at(address)):
            where = f"{segment.name}, which is {letters(segment.final_protection)}"
            yield Finding("layout.permissions", f"{atom}, of {atom.section}, lies in {where}")
        elif _keeps_its_section(atom) and str(homes[0]) != str(atom.section):
            yield Finding("macho.structure", f"{atom}, of {atom.section}, lies in {homes[0]}")


def _keeps_its_section(atom: Atom) -> bool:
    """A linker may merge and rename the compiler's standard sections. It must keep any other, since
    a program can look that up by name."""
    return not atom.is_literal and atom.section.name not in _COMPILERS_SECTIONS


def _why_misplaced(layout: MachOLayout, atom: Atom, address: int) -> Finding:
    """Says why an atom cannot be at the address that the references to it imply."""
    lead = f"{atom} is used as if it were at {address:#x}"
    offset = first_difference(atom, address, layout.regions)
    if offset == atom.size:
        return Finding("layout.contents", f"{lead}, where it would not be mapped")
    if offset is not None:
        should = atom.data[offset] if atom.data else 0
        found = layout.image.number(address + offset, 1)
        details = (f"byte {offset:#x} is {found:#04x}, and should be {should:#04x}",)
        return Finding("layout.contents", f"{lead}, where its bytes are not", details)
    if address % atom.align:
        return Finding("layout.alignment", f"{lead}, which is not a multiple of {atom.align}")
    others = ", ".join(dict.fromkeys(map(str, layout.recovery.neighbours(atom, address))))
    return Finding("layout.no-overlap", f"{lead}, where it overlaps {others}")


def check_fixups(layout: MachOLayout) -> Iterator[Finding]:
    """Finds the fixups that are misplaced or have no purpose. check_sites.py checks their
    values."""
    image, fixups, end = layout.image, layout.pointers.fixups, 0
    pointers = {
        address + reference.offset
        for atom, address in layout.places.items()
        for reference in atom.references
        if reference.use is Use.POINTER
    }
    for address, own in sorted(fixups.items()):
        segment, kinds = image.segment_at(address, WORD), [fixup.kind for fixup in own]
        atoms = filter(None, map(layout.recovery.piece_at, range(address, address + WORD)))
        why = None
        if not segment or not segment.protection & VM_PROT.WRITE:
            why = "is in no writable segment"
        elif not any(0 <= address - s.address <= s.size - WORD for s in segment.sections):
            why = "is in no section"
        elif address < end or len(set(kinds)) < len(kinds):
            why = "overlaps another"
        elif address not in pointers and (atom := next(atoms, None)):
            why = f"changes {atom}, which has no pointer there"
        elif strange := {fixup.name for fixup in own} - {"", BINDER} - layout.plan.symbols.keys():
            why = f"is for {min(strange)}, which no object mentions"
        elif BINDER in (fixup.name for fixup in own):
            why = _wrong_binder(layout, own[-1])
        if why:
            rule = "macho.rebase" if kinds[-1] == "rebase" else "macho.bind"
            yield Finding(rule, f"the {kinds[-1]} at {address:#x} {why}")
        end = address + WORD


def _wrong_binder(layout: MachOLayout, bind: Fixup) -> str | None:
    named, libraries = layout.pointers.library_of(bind.ordinal), layout.plan.libraries
    homes = [library for library in libraries if BINDER in library.exports]
    if bind.weak_import and not any("weak" in libraries[home] for home in homes):
        return f"has {BINDER} as a weak import"
    is_found = named == "flat" or any(home.install_name == named for home in homes)
    return None if is_found else f"looks for {BINDER} in {named}"
