"""The errors that follow from options of the kind `rows.request`, and from `-z *-report`.

Few links have such an option, so this module is imported on demand.
"""

import fnmatch
from collections import Counter
from collections.abc import Callable, Iterator

from linkmodel.formats.elf.abi import ARRAY_TYPES, EM, SHF
from linkmodel.formats.elf.properties import AARCH64_PAUTH, FEATURES, claimed_properties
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
_PURE_CODE = 0x20000000
"""SHF_ARM_PURECODE and SHF_AARCH64_PURECODE."""
_JOINED = (".init", ".fini", ".preinit", ".ctors", ".dtors", ".eh_frame", ".ARM.exidx", ".sframe")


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
        yield bad_input(
            "a field may be too short for the value of -z dead-reloc-in-nonalloc"
        ).permitted()
    if command.requested("retain-symbols-file") and command.strip != "none":
        yield open_effect("--retain-symbols-file, which may or may not undo -s and -S")
    if command.requested("section-order"):
        yield bad_input("--section-order may give some section no place").permitted()
    if command.requested("z:retpolineplt") and command.has("z:force-ibt"):
        yield bad_input("a retpoline cannot be used with -z force-ibt").permitted()
    for name, is_unmodelled in _UNMODELLED_CASES.items():
        if command.requested(name) and (is_unmodelled(plan) or _is_other_kind_of_link(plan, name)):
            yield open_effect(f"--{name} together with this link's other options and inputs")


def _is_other_kind_of_link(plan: Plan, name: str) -> bool:
    """The requests in `_UNMODELLED_CASES` are modelled only without SECTIONS. All but
    `--relocatable-merge-sections` also need a final link.

    `--unique` without a pattern affects only orphans, so a script that leaves none is modelled."""
    is_partial = plan.command.output is Output.RELOCATABLE
    if name == "unique" and not (is_partial or any(plan.command.requested(name))):
        return plan.script.source.has_sections and any(
            section.is_loaded and section.size and section not in plan.script.homes
            for section in plan.live
        )
    return plan.script.source.has_sections or (is_partial and name != "relocatable-merge-sections")


def _needs_name(plan: Plan, *prefixes: str) -> bool:
    """Whether a symbol with one of these prefixes is undefined, so that the option might define
    it."""
    undefined = (t.name for t in plan.symbols.values() if not t.definition.is_in_output)
    return any(name.startswith(prefixes) for name in undefined)


def _order_has_side_effects(plan: Plan) -> bool:
    """Whether `--section-order` interacts with exports, RELRO, stated addresses or used symbols."""
    command = plan.command
    names = [word[1:] for word in command.requested("section-order")[-1].split() if word[0] == "!"]
    if names and (command.export_dynamic or not command.is_program):
        return True
    return bool(command.section_starts or command.relro or plan.symbols.keys() & names)


def _uses_dropped(plan: Plan) -> bool:
    """Whether anything refers to a section that `--discard-section` drops."""
    names = plan.command.dropped_names
    dropped = {section for section in plan.inputs.all_sections if section.name in names}
    wanted = [*plan.exports, *filter(None, map(plan.symbols.get, [plan.command.entry_name or ""]))]
    for section, file in plan.live.items():
        wanted += (plan.targets[file][each.symbol] for each in section.relocations)
    return any(target.definition.section in dropped for target in wanted)


def _splits_a_table(plan: Plan) -> bool:
    """Whether `--unique` may separate sections that work only when joined, such as `.init`."""
    patterns = [pattern or "*" for pattern in plan.command.requested("unique")]
    kinds = Counter(
        section.name.removeprefix(".").partition(".")[0]
        for section in plan.live
        if section.name.startswith(_JOINED) or f"__start_{section.name}" in plan.symbols
        if any(fnmatch.fnmatchcase(section.name, pattern) for pattern in patterns)
    )
    return max(kinds.values(), default=0) > 1


_UNMODELLED_CASES: dict[str, Callable[[Plan], bool]] = {
    "section-order": _order_has_side_effects,
    "physical-image-base": lambda plan: _needs_name(plan, "__phys_start_", "__phys_stop_"),
    "start-stop": lambda plan: _needs_name(plan, "__start_", "__stop_"),
    "discard-section": _uses_dropped,
    "unique": _splits_a_table,
    "separate-debug-file": lambda plan: plan.command.has("q", "emit-relocs", "retain-symbols-file"),
    "relocatable-merge-sections": lambda plan: any(
        section.type in ARRAY_TYPES or section.flags & SHF.GROUP for section in plan.live
    ),
}
"""For each request, a test of whether it changes more in this link than the model follows."""


def _may_need_stack(plan: Plan) -> bool:
    return any(stack.asks(file) or not stack.is_marked(file) for file in plan.objects)


def _may_have_writable_code(plan: Plan) -> bool:
    """An output section has the flags of all its inputs, and a script may join any sections."""
    if plan.script.source.has_sections or plan.command.section_starts:
        return True
    families = {s: s.name.removeprefix(".").partition(".")[0] for s in plan.live}
    code = {family for section, family in families.items() if section.is_code}
    return any(s.flags & SHF.WRITE and family in code for s, family in families.items())


def check_reports(plan: Plan) -> Iterator[LinkError]:
    """`-z cet-report=error` and similar options. GNU ld does not report a forced protection."""
    for message, is_forced in unprotected_objects(plan, "error"):
        error = LinkError(ErrorKind.BAD_INPUT, "structure.properties", message)
        yield error.permitted() if is_forced else error


def unprotected_objects(plan: Plan, level: str) -> Iterator[tuple[str, bool]]:
    """The messages that the options ask for at this level. Each comes with whether another option
    forces that protection."""
    features = FEATURES.get(plan.arch.machine)
    if features is None:
        return
    forced = plan.properties.asked.get(features.type, 0)
    for keyword in (k for k, asked in dict(plan.command.protections).items() if asked == level):
        for why in _other_reports(plan, keyword):
            yield f"{why}, and -z {keyword}={level} was given", False
        for name in _REPORTED.get(keyword, ()):
            bit = features.bit(name)
            if bit and (file := first_without(plan.arch, plan.objects, features.type, bit)):
                message = f"{file.name} lacks {name}, and -z {keyword}={level} was given"
                yield message, bool(forced & bit)


def _other_reports(plan: Plan, keyword: str) -> Iterator[str]:
    """The reports that are not about a feature bit in each object's properties."""
    machine, merged = plan.arch.machine, plan.properties.merged
    if keyword == "execute-only-report" and machine in (EM.AARCH64, EM.ARM):
        code = (section for section in plan.live if section.is_code and section.size)
        yield from (f"{s} may hold data" for s in code if not s.flags & _PURE_CODE)
    if machine != EM.AARCH64:
        return
    if keyword == "pauth-report" and AARCH64_PAUTH in merged:
        file = first_without(plan.arch, plan.objects, AARCH64_PAUTH, merged[AARCH64_PAUTH])
        if file:
            yield f"{file.name} does not say how it signs pointers"
    kind, gcs = FEATURES[machine].type, FEATURES[machine].bit("GCS")
    if keyword == "gcs-report-dynamic" and merged.get(kind, 0) & gcs:
        for library in plan.needed:
            if not claimed_properties(library.image).get(kind, 0) & gcs:
                yield f"{library.name} lacks GCS"
