"""Checks the sections that are not loaded, mainly DWARF. Only section headers say where they are.

A linker may drop such sections. It may also write any value for a reference to code that it has
dropped or folded.
"""

import numpy as np

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.image import Image
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.offsets.compression import check_compression
from linkspec.backends.elf.audit.offsets.finder import Finder
from linkspec.backends.elf.audit.offsets.search import UNREADABLE, Search, guess_and_check
from linkspec.backends.elf.audit.result import Layout
from linkspec.backends.elf.audit.tables.unloaded_sites import RULE, UnloadedReader
from linkspec.backends.elf.audit.tally import Faults
from linkspec.results import Code, Reason

_REWRITTEN = (".stab", ".ctf", ".gnu.build.attributes", ".note.GNU-", ".gnu.warning", ".comment")


def is_copied_whole(section: Section) -> bool:
    """Whether this is an unloaded section that a linker copies unchanged, if it keeps it at all."""
    return (
        not section.is_loaded
        and section.type in (SHT.PROGBITS, SHT.NOTE)
        and not section.name.startswith(_REWRITTEN)
        and not section.flags & SHF.MERGE
        and section.size > 0
    )


def check_unloaded(plan: Plan, image: Image, layout: Layout, output: ElfFile) -> Faults:
    unloaded = plan.inputs.listed((plan.is_live & ~plan.inputs.is_loaded).nonzero()[0])
    copied = list(filter(is_copied_whole, unloaded))
    if plan.command.requested("debug-names"):  # Then they are merged into one index.
        copied = [section for section in copied if section.name != ".debug_names"]
    may_compress = plan.command.compress_debug or plan.command.requested("compress-sections")
    if not (copied or may_compress or plan.command.emit_relocations):
        return
    finder = Finder(plan.arch, plan.inputs, output, image.data)
    finder.hosts.follow(plan.script)
    yield from check_compression(plan, finder.hosts)
    sections = [s for s in copied if finder.hosts.named[s.name] and finder.expand(s)]
    optional = _may_be_collected(plan, layout, sections) if plan.command.gc_sections else set()
    required = [section for section in sections if section not in optional]
    read = UnloadedReader(plan, image, layout, finder).read

    def check(search: Search) -> Faults:
        readable = set(sections)
        for section in copied:
            if section in optional:
                search.leave(section, "--gc-sections may drop their section")
            elif section not in readable and plan.command.strip == "none":
                search.leave(section, UNREADABLE)
        yield from search.judge(required, read, RULE, "the output's {0.name} lacks {0}")

    search, faults = guess_and_check(finder, sections, optional, check)
    yield from faults
    if search.checked or +search.unchecked:
        reasons = "".join(f"; {n} unchecked, as {why}" for why, n in search.unchecked.items() if n)
        is_debug = all(
            s.name.startswith((".debug", ".zdebug")) or not s.relocations for s in copied
        )
        what = f"{'debug' if is_debug else 'unloaded'} sections, which the total leaves out"
        yield Reason(Code.NOTE, f"{what}: {search.checked} relocations checked{reasons}")
    if plan.command.emit_relocations:
        from linkspec.backends.elf.audit.emitted.check import check_emitted

        yield from check_emitted(plan, image, layout, finder, search.likely | search.firm)


def _may_be_collected(plan: Plan, layout: Layout, sections: list[Section]) -> set[Section]:
    """Return the debug sections that `--gc-sections` may drop with their group or their object."""
    columns = plan.inputs.sections
    has_code = np.zeros(len(plan.objects), bool)
    is_kept = layout.is_placed & (columns.size != 0) & (columns.type != SHT.NOTE)
    has_code[columns.file[is_kept]] = True
    return {
        section
        for section in sections
        if section.flags & (SHF.GROUP | SHF.LINK_ORDER)
        or not has_code[columns.file[plan.inputs.number_of[section]]]
    }
