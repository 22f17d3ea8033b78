"""The chapters of `explain` for an ELF case."""

import shlex

from linkmodel.arch.read import read_image
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.backend import ElfExamination
from linkspec.explain.chapters import Chapters
from linkspec.explain.elf.objects import tell_object
from linkspec.explain.elf.relocations import own_sections, tell_layout, tell_relocations
from linkspec.explain.elf.resolution import own_objects, tell_resolution
from linkspec.explain.elf.running import tell_run
from linkspec.explain.elf.stubs import tell_stubs
from linkspec.explain.layout import Lines, paragraph
from linkspec.spec.names import START_OBJECT
from linkspec.toolchain.steps import Step


def _tell_additions(found: ElfExamination, step: Step) -> Lines:
    if START_OBJECT in step.arguments:
        yield from paragraph(f"{START_OBJECT} is the start-up code: it calls main and exits.")
    elif found.spec.runtime == "libc":
        yield from paragraph(
            f"Only `{shlex.join(step.own_arguments)}` belongs to this case. The rest is what the "
            "compiler would add: start-up code and the C library, whose names are not shown here."
        )


def _tell_output(found: ElfExamination, name: str) -> Lines:
    plan, audit, data = found.plans[name], found.audits[name], found.links[name].output
    if data is None:
        return
    if not plan.command.is_program and not plan.command.is_position_independent:
        yield from paragraph("The output is an object again. A later link applies its relocations.")
        return
    image = read_image(name, data)
    sections = own_sections(plan, own_objects(plan, found.build.own_files))
    yield from tell_layout(sections, audit, plan, image)
    yield from tell_relocations(sections, audit, plan, image)
    defined = (t for targets in plan.targets.values() for t in targets if t.definition.section)
    functions = {at for target in defined if (at := audit.layout.address_of(target)) is not None}
    sites = (site for section in sections for site in audit.sites(section))
    yield from tell_stubs(sites, functions, audit.layout, plan, image)


CHAPTERS: Chapters[Plan, Audit] = Chapters(
    about_objects=(
        "An object's bytes lie in sections, which have no addresses yet (flags: A loaded, "
        "W writable, X executable, T thread-local, G in a group, M and S mergeable strings). "
        "A symbol names a place in a section, or is undefined, which means that another file must "
        "define it. Wherever an address is needed, the assembler leaves a field for the linker to "
        "fill in, and a relocation that says where that field is and how to compute its value. "
        "Empty sections, unwind tables and debug data are left out here."
    ),
    tell_object=tell_object,
    about_archives=(
        "An archive is only a bundle of objects, with an index of the names that they define. "
        "Nothing is linked yet."
    ),
    tell_additions=_tell_additions,
    tell_plan=lambda found, name: tell_resolution(found.plans[name], found.build.own_files),
    tell_output=_tell_output,
    tell_run=tell_run,
)
