"""The forms that a command line asks for by name, where a linker could otherwise choose."""

from collections.abc import Iterator
from struct import Struct

from linkmodel.macho.abi import LC, MH, S
from linkmodel.macho.image import Image
from linkmodel.macho.plan import Plan
from linkspec.backends.macho.check_structure import STRUCTURE
from linkspec.results import Finding

UNCHECKED_OPTIONS = (
    *("-order_file", "-headerpad", "-headerpad_max_install_names", "-pagezero_size", "-map"),
    *("-data_const", "-no_data_const", "-no_pie", "-x", "-S"),
)
"""The plan allows for them, and nothing checks that they were obeyed."""
_MACOS = 1
_BUILD_VERSION, _VERSION_MIN = Struct("<8xII"), Struct("<8xI")
# An option, the one that undoes it, the load command that it calls for, and the rule.
_SWITCHES = (
    ("-fixup_chains", "-no_fixup_chains", LC.DYLD_CHAINED_FIXUPS, "macho.chained-fixups"),
    ("-adhoc_codesign", "-no_adhoc_codesign", LC.CODE_SIGNATURE, "macho.code-signature"),
    ("", "-no_uuid", LC.UUID, STRUCTURE),
    ("", "-no_function_starts", LC.FUNCTION_STARTS, STRUCTURE),
)


def check_options(plan: Plan, image: Image) -> Iterator[Finding]:
    command, file = plan.command, image.file
    for on, off, kind, rule in _SWITCHES:
        given = command.last(on, off)
        if given and (given == on) != bool(file.all(kind)):
            if given == "-fixup_chains" and command.has("-no_pie"):  # They contradict.
                continue
            verb = "lacks" if given == on else "has"
            yield Finding(rule, f"{file.name} {verb} LC_{kind.name}, despite {given}")
    if command.has("-init_offsets") and any(is_pointer for _, is_pointer in image.initialisers()):
        kind_name = S.MOD_INIT_FUNC_POINTERS.name
        yield Finding("macho.initialisers", f"{file.name} has S_{kind_name}, despite -init_offsets")
    older = file.fields(_VERSION_MIN, LC.VERSION_MIN_MACOSX)
    platform = (_MACOS, *older) if older else file.fields(_BUILD_VERSION, LC.BUILD_VERSION)
    if command.oldest_system and platform != (_MACOS, command.oldest_system):
        yield Finding(STRUCTURE, f"{file.name} is not marked for the macOS of -platform_version")
    guards_null = any(s.holds(0) and not s.protection for s in file.segments)
    if command.type is MH.EXECUTE and not guards_null and not command.has("-pagezero_size"):
        yield Finding(STRUCTURE, f"{file.name} has no __PAGEZERO")
