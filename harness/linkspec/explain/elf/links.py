"""One step of the build: its command, what the rules make of it, and what the linker did."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from linkmodel.arch.read import read_image
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import LinkError, LinkFailed, Unsupported
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.backend import ElfExamination
from linkspec.explain.elf.relocations import own_sections, tell_layout, tell_relocations
from linkspec.explain.elf.resolution import own_objects, tell_resolution
from linkspec.explain.elf.stubs import tell_stubs
from linkspec.explain.layout import Lines, command, indented, paragraph, prose, shortened
from linkspec.rules import RULES
from linkspec.spec.names import START_OBJECT
from linkspec.toolchain.build import Build
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import Link
from linkspec.toolchain.steps import Step, archive_command


class _AnyPlan(Protocol):
    @property
    def errors(self) -> Sequence[LinkError]: ...
    @property
    def permitted_errors(self) -> Sequence[LinkError]: ...


_Plan = TypeVar("_Plan", bound=_AnyPlan)


def tell_archive(step: Step) -> Lines:
    yield from ("", *command(archive_command(step)))
    yield from paragraph(
        "An archive is only a bundle of objects, with an index of the names that they define. "
        "Nothing is linked yet."
    )


def tell_link(step: Step, found: ElfExamination, linker: Linker) -> Lines:
    name, link = step.output, found.links[step.output]
    yield from ("", *command(linker.command(step.arguments)))
    if START_OBJECT in step.arguments:
        yield from paragraph(f"{START_OBJECT} is the start-up code: it calls main and exits.")
    elif found.spec.runtime == "libc":
        yield from paragraph(
            f"The spec says only `{' '.join(step.own_arguments)}`. The rest is what the compiler "
            "would add: start-up code and the C library, whose own names are not shown here."
        )
    prediction = found.predictions.get(name)
    yield from tell_prediction(
        prediction, lambda plan: tell_resolution(plan, found.build.own_files)
    )
    yield from tell_words(link, found.build)
    if isinstance(prediction, Plan) and name in found.audits and link.output is not None:
        try:
            yield from _tell_output(name, link.output, prediction, found.audits[name], found)
        except FormatError as error:
            yield from paragraph(f"The output cannot be read as a loader would read it: {error}.")


def tell_prediction(
    prediction: _Plan | LinkFailed | Unsupported | None, tell_plan: Callable[[_Plan], Lines]
) -> Lines:
    if prediction is None:
        yield from paragraph("This link was not examined, as an earlier one went wrong.")
    elif isinstance(prediction, Unsupported):
        yield from paragraph(f"This link is beyond the model, so it cannot say more: {prediction}.")
    else:
        if not isinstance(prediction, LinkFailed):
            yield from tell_plan(prediction)
            yield from _tell_errors("A linker may refuse this link:", prediction.permitted_errors)
        yield from _tell_errors("This link must fail:", prediction.errors)


def tell_words(link: Link, build: Build) -> Lines:
    if link.finished.status != 0 or link.finished.text:
        said = link.finished.text.replace(f"{build.folder}/", "").splitlines()
        yield from paragraph(f"The linker {link.finished.ending}" + (", saying:" if said else "."))
        yield from indented(shortened([f"| {line[:300]}" for line in said], 12))


def _tell_errors(lead: str, errors: Sequence[LinkError]) -> Lines:
    if errors:
        yield from paragraph(lead)
    for error in errors[:12]:
        yield from ("", *prose(f"{error.kind}: {error.message}", "  "))
        yield from prose(f"rule {error.rule}: {RULES[error.rule].says}", " " * 6)


def _tell_output(name: str, data: bytes, plan: Plan, audit: Audit, found: ElfExamination) -> Lines:
    if not plan.command.is_program and not plan.command.is_position_independent:
        yield from paragraph("The output is an object again. Its holes stay open for a later link.")
        return
    image = read_image(name, data)
    sections = own_sections(plan, own_objects(plan, found.build.own_files))
    yield from tell_layout(sections, audit, plan, image)
    yield from tell_relocations(sections, audit, plan, image)
    defined = (t for targets in plan.targets.values() for t in targets if t.definition.section)
    functions = {at for target in defined if (at := audit.layout.address_of(target)) is not None}
    sites = (site for section in sections for site in audit.sites(section))
    yield from tell_stubs(sites, functions, audit.layout, plan, image)
