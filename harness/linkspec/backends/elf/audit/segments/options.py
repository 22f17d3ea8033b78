"""Checks what explicit options require of the headers and the dynamic section.

Where an option is not given, the choice is the linker's.
"""

from collections.abc import Iterator
from itertools import pairwise

from linkmodel.formats.elf.abi import DF, DF_1, DT, PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import align_down
from linkmodel.link.options.command import Command, Output
from linkmodel.link.options.table import Z_DYNAMIC_FLAGS
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.segments.program_headers import describe
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason

_RULE = "structure.options"
_HASH_TAGS = {"sysv": (DT.HASH,), "gnu": (DT.GNU_HASH,), "both": (DT.HASH, DT.GNU_HASH)}
_FOR_LIBRARIES_ONLY = (DF_1.NODELETE, DF_1.INITFIRST, DF_1.NOOPEN)


def check_options(command: Command, image: Image) -> Faults:
    if image.segment(PT.DYNAMIC):
        yield from _check_binding(command, image)
        yield from _check_names(command, image)
        yield from _check_flags(command, image)
    if command.relro is False and image.segment(PT.GNU_RELRO):
        yield Fault("structure.relro", "unasked", "there is a PT_GNU_RELRO, despite -z norelro")
    stack = image.segment(PT.GNU_STACK)
    if command.stack_size and (stack is None or stack.memsz != command.stack_size):
        message = f"PT_GNU_STACK does not have the size of -z stack-size={command.stack_size:#x}"
        yield Fault("structure.stack", "size", message)
    yield from _check_image_base(command, image)
    yield from _check_max_page_size(command, image)


def _check_binding(command: Command, image: Image) -> Faults:
    if command.bind_now and not image.binds_now:
        yield Fault("plt.bind-now", "lazy", "no flag asks for binding at start-up, despite -z now")
    if command.bind_now is False and image.binds_now:
        yield Fault("plt.lazy", "now", "a flag asks for binding at start-up, despite -z lazy")
    if command.text_relocations is False and image.has_text_relocations:
        message = "the output is marked as having text relocations, despite -z text"
        yield Fault("relocation.text-is-marked", "marked", message)
    for tag in _HASH_TAGS.get(command.hash_style or "", ()):
        if tag not in image.tags:
            message = f"there is no DT_{tag.name}, despite --hash-style={command.hash_style}"
            yield Fault("export.hashed", "style", message)


def _check_names(command: Command, image: Image) -> Faults:
    rule, soname = "library.soname", image.tag_string(DT.SONAME)
    # Not every linker gives a program the tag. If one does, the loader matches libraries to it.
    is_compared = command.output is Output.SHARED or (soname and command.soname)
    if is_compared and (soname or None) != (command.soname or None):
        message = f"DT_SONAME is {soname or 'absent'}, and should be {command.soname or 'absent'}"
        yield Fault(rule, "soname", message)
    wanted = _folders(":".join(command.rpath))
    if not wanted:
        return
    tag = DT.RUNPATH if DT.RUNPATH in image.tags else DT.RPATH
    path = image.tag_string(tag)
    if path is None or _folders(path) != wanted:
        message = f"the run-time search path is {path or 'absent'}, not {':'.join(wanted)}"
        yield Fault(rule, "rpath", message)
    elif command.new_dtags is not None and command.new_dtags != (tag == DT.RUNPATH):
        option = "--enable-new-dtags" if command.new_dtags else "--disable-new-dtags"
        yield Fault(rule, "tag", f"the search path is in DT_{tag.name}, despite {option}")


def _folders(path: str) -> list[str]:
    """Split a search path, and drop the repeated folders, which do not affect a search."""
    return list(dict.fromkeys(filter(None, path.split(":"))))


def _check_flags(command: Command, image: Image) -> Faults:
    flags = image.tags.get(DT.FLAGS_1, 0)
    if image.tags.get(DT.FLAGS, 0) & DF.ORIGIN:
        flags |= DF_1.ORIGIN
    for word, bit in Z_DYNAMIC_FLAGS.items():
        if word in command.dynamic_flags and not flags & bit:
            is_idle = command.is_program and bit in _FOR_LIBRARIES_ONLY
            fault = Fault(_RULE, word, f"DF_1_{bit.name} is not set, despite -z {word}")
            yield fault.exempt("library-flag-ignored", when=is_idle)
    if command.output is Output.SHARED:
        for bit in (DF_1.PIE, DF_1.NOOPEN):
            if flags & bit and "nodlopen" not in command.dynamic_flags:
                message = f"DF_1_{bit.name} is set, so dlopen refuses the library"
                yield Fault(_RULE, "closed", message)


def _check_image_base(command: Command, image: Image) -> Faults:
    base = command.image_base
    if base is None or not image.loads:
        return
    first = image.loads[0]
    if align_down(base, max(first.align, 1)) <= first.vaddr <= base + first.offset + first.align:
        return
    message = f"the first segment is at {first.vaddr:#x}, not at {base:#x}"
    if command.section_starts or command.requested("section-order"):
        why = "other options give addresses too"
        message = f"the image base was not checked, as {why}: {message}"
        yield Reason(Code.UNCHECKED_OPTION, message, "--image-base")
    else:
        is_ignored = command.is_position_independent and first.vaddr == 0
        yield Fault(_RULE, "base", message).exempt("movable-base-ignored", when=is_ignored)


def _check_max_page_size(command: Command, image: Image) -> Faults:
    if not ((page := command.max_page_size) and command.is_paged):
        return
    option = f"-z max-page-size={page:#x}"
    is_base_unaligned = (command.image_base or 0) % page  # Then one of the options must give way.
    for load in image.loads[1 if is_base_unaligned else 0 :]:
        if load.align < page or (load.filesz and (load.vaddr - load.offset) % page):
            yield Fault(_RULE, "page", f"{describe(load)} is not aligned for {option}")
    if command.section_starts:
        return  # The given addresses may put two segments on one page.
    for low, high in pairwise(image.loads):
        if (low.end - 1) // page == high.vaddr // page and low.flags != high.flags:
            message = f"{describe(low)} and {describe(high)} share a page of {option}"
            yield Fault(_RULE, "page", message)


def unchecked_options(plan: Plan) -> Iterator[Reason]:
    """Report the options that the model accepts, but whose effect has no check."""
    for typed in dict.fromkeys(plan.command.unverified):
        yield Reason(Code.UNCHECKED_OPTION, f"the effect of {typed} was not checked", typed)
