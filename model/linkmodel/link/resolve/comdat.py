"""COMDAT groups: keeping one copy of what many objects define.

A C++ inline function or template is defined in a header, so the compiler emits it in every object
that uses it. If the symbols were only weak, one would win, but every copy of the code would stay in
the output. So the compiler puts the function's code, and any data that goes with it, in a *group*
of sections with a *signature*, which is usually the function's name:

    a.o   group _Z5twicei: .text._Z5twicei     kept
    b.o   group _Z5twicei: .text._Z5twicei     discarded

The rule is that the linker keeps the first group with each signature, and discards all the sections
of the others (rule comdat.one-group-kept). It does not compare their contents. This happens before
symbol resolution, so b.o's definition becomes a reference to a.o's.

Try `linkspec explain resolution/inline-function-is-weak`.
"""

from collections.abc import Sequence
from itertools import filterfalse

from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.link.variance.dialect import Dialect

LTO_OBJECT = "<LTO object"
"""The start of the name of an object that the compiler generated during the link."""


def discard_duplicate_groups(objects: Sequence[ElfFile], dialect: Dialect) -> frozenset[Section]:
    """Returns the sections of every group that is not kept."""
    copies: dict[str, list[tuple[Section, ...]]] = {}
    for file in objects:
        for group in (group for group in file.groups if group.is_comdat):
            copies.setdefault(group.signature, []).append(group.sections)
        # Older compilers have no groups, and use the section's name as its signature.
        if older := [s for s in file.sections if s.name.startswith(".gnu.linkonce.")]:
            grouped = {section for group in file.groups for section in group.sections}
            for section in filterfalse(grouped.__contains__, older):
                copies.setdefault(_linkonce_signature(section, objects), []).append((section,))
    discarded: set[Section] = set()
    generated = {g.sections for f in objects if f.name.startswith(LTO_OBJECT) for g in f.groups}
    for groups in (groups for groups in copies.values() if len(groups) > 1):
        kept = groups[0] if dialect("comdat") == "first" else groups[-1]
        from_lto = next((group for group in groups if group in generated), None)
        if from_lto and kept not in generated and dialect("lto-comdat") == "generated":
            kept = from_lto
        discarded.update(*(group for group in groups if group is not kept))
    return frozenset(discarded)


def _linkonce_signature(section: Section, objects: Sequence[ElfFile]) -> str:
    """`.gnu.linkonce.t.f` is also a copy of a group `f` that holds only code, as a newer compiler
    would have written it."""
    name = section.name.removeprefix(".gnu.linkonce.t.")
    groups = (group for file in objects for group in file.groups if group.signature == name)
    loaded = ([s.is_code for s in group.sections if s.is_loaded] for group in groups)
    return name if [True] in loaded else section.name
