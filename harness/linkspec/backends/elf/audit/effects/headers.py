"""Checks the options whose effects show in the headers, or in the tables that a loader reads."""

import re

from linkmodel.formats.elf.abi import DT, EM, PF, PT, STB, STV
from linkmodel.formats.elf.image import Image
from linkmodel.link.check import stack
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import bounded_section
from linkspec.backends.elf.audit.effects.request import Request
from linkspec.backends.elf.audit.segments.program_headers import describe
from linkspec.backends.elf.audit.symbol_attributes import INVISIBLE
from linkspec.backends.elf.audit.tally import Faults

# `autia1716; br x17`, or `braa x17, x16`.
_AUTHENTICATED_JUMP = rb"\x9f\x21\x03\xd5\x20\x02\x1f\xd6|\x30\x0a\x1f\xd7"


def check_bounds_visibility(request: Request, plan: Plan, image: Image) -> Faults:
    """Check `-z start-stop-visibility`. A reference may still give a stricter visibility."""
    wanted, is_library = STV[request.value.upper()], plan.command.output is Output.SHARED
    listed = (s for s in image.symbols if s.is_defined and s.bind != STB.LOCAL)
    exports = {s.name: s.visibility for s in listed if s.visibility not in INVISIBLE}
    for name, target in plan.symbols.items():
        if target.definition.anchor != name or not bounded_section(name):
            continue
        if wanted in INVISIBLE:
            if name in exports:
                yield request.ignored(f"{name} is exported")
        elif is_library and target.visibility == STV.DEFAULT:
            if exports.get(name, wanted) != wanted:
                yield request.ignored(f"{name} has the visibility {STV(exports[name]).name}")
            elif name not in exports and not plan.command.version_scripts:
                yield request.ignored(f"{name} is not exported")


def check_no_section_headers(request: Request, plan: Plan, image: Image) -> Faults:
    if image.header.shoff and image.header.shnum:
        yield request.ignored("there are section headers")


def check_read_only_dynamic(request: Request, plan: Plan, image: Image) -> Faults:
    if (segment := image.segment(PT.DYNAMIC)) and segment.flags & PF.W:
        yield request.ignored("PT_DYNAMIC is writable")


def check_stack_if_needed(request: Request, plan: Plan, image: Image) -> Faults:
    segment, asker = image.segment(PT.GNU_STACK), next(filter(stack.asks, plan.objects), None)
    if asker and segment and not segment.flags & PF.X and plan.command.executable_stack is None:
        yield request.ignored(f"{asker.name} does not get an executable stack")


def check_mark(request: Request, plan: Plan, image: Image) -> Faults:
    kind = PT[f"OPENBSD_{request.name.removeprefix('z:').upper()}"]
    if not image.segment(kind):
        yield request.ignored(f"there is no PT_{kind.name}")


def check_spare_headers(request: Request, plan: Plan, image: Image) -> Faults:
    if (count := sum(each.type == PT.NULL for each in image.segments)) < int(request.value, 0):
        yield request.ignored(f"there are {count} spare program headers")


def check_spare_tags(request: Request, plan: Plan, image: Image) -> Faults:
    """Check `--spare-dynamic-tags`.

    GNU ld counts the final DT_NULL as a spare entry, and uses one for DT_RELACOUNT."""
    if dynamic := image.segment(PT.DYNAMIC):
        spare = dynamic.filesz // image.elf.dyn.size - len(image.dynamic)
        if spare + 1 < int(request.value, 0):
            yield request.ignored(f"the dynamic section has {spare} unused entries")


def check_execute_only(request: Request, plan: Plan, image: Image) -> Faults:
    if plan.script.source.has_sections:
        yield request.unchecked("a script may join code and data")
        return
    for load in image.loads:
        if load.flags == PF.R | PF.X:
            yield request.ignored(f"{describe(load)} can be read")


def check_authenticating_plt(request: Request, plan: Plan, image: Image) -> Faults:
    """Check `-z pac-plt` by counting the authenticated jumps. The entries are decoded elsewhere."""
    if plan.arch.machine != EM.AARCH64 or DT.JMPREL not in image.tags:
        return
    slots = int((image.plt_relocations.table["type"] == plan.arch.dynamic.jump_slot).sum())
    code = (image.contents(load) for load in image.loads if load.flags & PF.X)
    if (count := sum(len(re.findall(_AUTHENTICATED_JUMP, each)) for each in code)) < slots:
        yield request.ignored(f"only {count} of {slots} PLT entries authenticate their targets")


def check_stored_addends(request: Request, plan: Plan, image: Image) -> Faults:
    """Check `--apply-dynamic-relocs`, which lets a program run unrelocated at its link address."""
    size = plan.arch.word_size
    for place, kind, _, addend in image.relocations:
        if kind == plan.arch.dynamic.relative and image.load_at(place):
            stored = int.from_bytes(image.read(place, size), "little")
            if stored != addend % 256**size:
                yield request.ignored(f"the word at {place:#x} does not hold its addend")


def check_refused_stack(request: Request, plan: Plan, image: Image) -> Faults:
    segment = image.segment(PT.GNU_STACK)
    if segment and segment.flags & PF.X and not plan.command.executable_stack:
        yield from _not_refused(request, plan, "the stack is executable")


def check_refused_segments(request: Request, plan: Plan, image: Image) -> Faults:
    for load in image.loads:
        if load.permissions == "RWX":
            yield from _not_refused(request, plan, f"{describe(load)} is writable and executable")


def _not_refused(request: Request, plan: Plan, message: str) -> Faults:
    """Report an output that an `--error-*` option should have prevented.

    Such an option acts only if the matching warning is on, and that default depends on how the
    linker was configured."""
    warning = request.name.replace("error", "warn")
    choices = [each.name for each in plan.command.given if each.name.endswith(warning)]
    if not choices:
        yield request.unchecked(f"{message}, and --{warning} may or may not be the default")
    elif choices[-1] == warning:
        yield request.ignored(message)
