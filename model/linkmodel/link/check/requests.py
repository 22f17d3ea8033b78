"""The refusals that an option's request demands or permits. Few links have any request."""

import fnmatch
from collections.abc import Iterator

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.properties import FEATURES
from linkmodel.link.check import stack
from linkmodel.link.errors import ErrorKind, LinkError, Unknown, bad_input, not_found, open_effect
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.properties import first_without

_REPORTED = {
    "cet-report": ("IBT", "SHSTK"),
    "lam-report": ("LAM_U48", "LAM_U57"),
    "lam-u48-report": ("LAM_U48",),
    "lam-u57-report": ("LAM_U57",),
    "bti-report": ("BTI",),
    "gcs-report": ("GCS",),
    "zicfilp-unlabeled-report": ("CFI_LP_UNLABELED",),
    "zicfilp-func-sig-report": ("CFI_LP_FUNC_SIG",),
    "zicfiss-report": ("CFI_SS",),
}


def check_requests(plan: Plan) -> Iterator[LinkError | Unknown]:
    command = plan.command
    for name in command.lists_of_names:
        if command.find(name) is None:
            yield not_found(f"cannot find {name}")
    for name in ("filter", "auxiliary"):
        if command.requested(name) and command.output is not Output.SHARED:
            yield bad_input(f"--{name} is only for a shared library")
    has_debug = (section.name.startswith(".debug_") for section in plan.live)
    if (command.requested("gdb-index") or command.requested("debug-names")) and any(has_debug):
        yield bad_input("a linker may be unable to read the DWARF that it is to index").permitted()
    for pattern in (value.partition("=")[0] for value in command.requested("compress-sections")):
        names = [".symtab", ".strtab", ".shstrtab", *(s.name for s in plan.live if s.is_loaded)]
        if matched := fnmatch.filter(names, pattern):
            yield open_effect(f"--compress-sections, which matches {matched[0]}")
    if command.requested("error-execstack") and (command.executable_stack or _may_need_stack(plan)):
        yield bad_input("the stack may be executable, despite --error-execstack").permitted()
    if command.requested("error-rwx-segments") and _may_have_writable_code(plan):
        yield bad_input("code may be writable, despite --error-rwx-segments").permitted()
    if command.requested("z:dead-reloc-in-nonalloc"):
        yield bad_input("a field may be too short for -z dead-reloc-in-nonalloc").permitted()
    if command.requested("retain-symbols-file") and command.strip != "none":
        yield open_effect("--retain-symbols-file, which may or may not undo -s and -S")


def _may_need_stack(plan: Plan) -> bool:
    return any(stack.asks(file) or not stack.is_marked(file) for file in plan.objects)


def _may_have_writable_code(plan: Plan) -> bool:
    """An output section has the flags of all its inputs, and a script may join any."""
    if plan.script.source.has_sections or plan.command.section_starts:
        return True
    families = {s: s.name.removeprefix(".").partition(".")[0] for s in plan.live}
    code = {family for section, family in families.items() if section.is_code}
    return any(s.flags & SHF.WRITE and family in code for s, family in families.items())


def check_reports(plan: Plan) -> Iterator[LinkError]:
    """`-z cet-report=error` and its kin. GNU ld does not report a protection that is forced."""
    features = FEATURES.get(plan.arch.machine)
    if features is None:
        return
    forced = plan.properties.asked.get(features.type, 0)
    for keyword, level in dict(plan.command.protections).items():
        for name in _REPORTED.get(keyword, ()) if level == "error" else ():
            bit = features.bit(name)
            if bit and (file := first_without(plan.arch, plan.objects, features.type, bit)):
                message = f"{file.name} lacks {name}, and -z {keyword}=error was given"
                error = LinkError(ErrorKind.BAD_INPUT, "structure.properties", message)
                yield error.permitted() if forced & bit else error
