"""Refuses the links that the model can plan and audit, but cannot write.

The error names the option or feature. The linker never ignores one and writes something else.
"""

from collections.abc import Iterator

from linkmodel.formats.elf.compressed import METHODS
from linkmodel.formats.elf.file import Section
from linkmodel.link.emit.state import Link
from linkmodel.link.errors import ErrorKind, LinkFailed, Unsupported, bad_input
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan

# Layout options that ask for what this linker does in any case.
_ALWAYS_DONE = {
    "-z separate-code",
    "-z separate-loadable-segments",
    "-z nokeep-text-section-prefix",
    "--rosegment",
    "--merge-exidx-entries",
    "--no-merge-exidx-entries",
    "--pic-veneer",
    "--long-plt",
}
# The entries of `command.requests` that this linker carries out.
_GRANTED = {
    *("filter", "auxiliary", "audit", "depaudit", "symbol-ordering-file", "keep-unique"),
    *("discard-all", "retain-symbols-file", "z:execstack-if-needed", "fix-cortex-a53-843419"),
    "no-relax-gp",
}
_ONLY_IN_A_FINAL_LINK = {"symbol-ordering-file", "discard-all", "retain-symbols-file"}


def check_options(link: Link) -> None:
    command, arch, page = link.plan.command, link.plan.arch, link.page_size
    done = {*_ALWAYS_DONE, f"-z common-page-size={page}"}
    if erratum := link.cpu.erratum:
        done.add(erratum.option)
    refused = [option for option in command.layout_options if option not in done]
    refused += _refused_requests(link.plan)
    if command.icf != "none" and command.output is Output.RELOCATABLE:
        refused.append(f"--icf={command.icf} together with -r")
    if command.section_starts and command.output is Output.RELOCATABLE:
        refused.append(f"that puts {command.section_starts[0][0]} at an address, together with -r")
    if command.is_flat and (link.plan.is_dynamic or command.output is Output.RELOCATABLE):
        refused.append("--oformat binary for an output that is still to be relocated")
    if command.emit_relocations and command.strip == "all":
        refused.append("--emit-relocs together with -s")
    if command.compress_debug not in (None, "none", *METHODS):
        refused.append(f"--compress-debug-sections={command.compress_debug}")
    if command.memory_tagging != "none":
        refused.append(f"--android-memtag-mode={command.memory_tagging}")
    if command.pack_for_android and link.plan.is_dynamic:
        refused.append("--pack-dyn-relocs=android")
    if command.android_relr_tags and command.pack_relative_relocations and link.plan.is_dynamic:
        refused.append("--use-android-relr-tags")
    if refused:
        raise Unsupported(f"the option {refused[0]}")

    if page & (page - 1) or not arch.page_size <= page < 2**32:
        why = f"is not a power of two from {arch.page_size:#x} to 0x80000000"
        raise LinkFailed(bad_input(f"-z max-page-size={page:#x} {why}"))
    if (command.image_base or 0) % (least := command.max_page_size or arch.page_size):
        why = f"is not a multiple of the page size, {least:#x}"
        raise LinkFailed(bad_input(f"--image-base={command.image_base:#x} {why}"))
    if (command.stack_size or 0) >> 8 * arch.word_size:
        raise LinkFailed(bad_input("-z stack-size is larger than the address space"))


def _refused_requests(plan: Plan) -> Iterator[str]:
    command = plan.command
    keeps_relocations = command.output is Output.RELOCATABLE or command.emit_relocations
    granted = _GRANTED - _ONLY_IN_A_FINAL_LINK if keeps_relocations else _GRANTED
    visibility = command.requested("z:start-stop-visibility")[-1:]
    if command.is_program or visibility in (["hidden"], ["internal"]):
        granted = granted | {"z:start-stop-visibility"}  # No such name is ever exported.
    for name in dict(command.requests):
        if name not in granted and command.requested(name):
            yield f"-z {name[2:]}" if name.startswith("z:") else f"--{name}"


def check_plan(plan: Plan) -> None:
    """Fails the link for the plan's errors, and for those permitted errors that leave no right
    output. The later phases decide about the other permitted errors."""
    if obstacles := [unknown.message for unknown in plan.unknowns if unknown.affects_link]:
        raise Unsupported(*obstacles)
    if plan.command.sort_common and any(not isinstance(m, Section) for m in plan.script.homes):
        raise Unsupported("--sort-common together with SECTIONS")
    fatal = [error for error in plan.permitted_errors if error.kind is ErrorKind.TLS_MISMATCH]
    if plan.copied and not plan.command.copy_relocations:
        names = {target.name for target in plan.copied}
        fatal += [error for error in plan.permitted_errors if error.symbol in names]
    if plan.command.ignores_errors:  # Only after these two kinds of error can the link go on.
        ignorable = ErrorKind.UNDEFINED, ErrorKind.DUPLICATE
        fatal = [error for error in plan.permitted_errors if error.kind not in ignorable]
    if plan.errors or fatal:
        raise LinkFailed(*plan.errors, *fatal)
