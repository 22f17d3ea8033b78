"""A program's link is the last chance to notice that one of its libraries will not load."""

from collections.abc import Iterator

from linkmodel.formats.elf.abi import STB
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError
from linkmodel.link.inputs.objects import referenced_key
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.linker_defined import is_made_by_linker

_RULE = "library.undefined-in-library"


def check_library_references(plan: Plan) -> Iterator[LinkError]:
    allowed = plan.command.allow_shlib_undefined
    if allowed is not False and not plan.command.is_program:
        return
    section_names = {section.name for file in plan.objects for section in file.sections}
    wished = {s.name for library in plan.libraries for s in library.undefined if s.bind == STB.WEAK}
    wished.update(plan.command.undefined)
    on_command_line = {library.needed_name for library in plan.libraries}
    loaded = {
        name for library in plan.needed for name in (library.needed_name, *library.image.needed)
    }
    for library in plan.libraries:
        for want in (want for want in library.undefined if want.bind != STB.WEAK):
            key = f"{want.name}@{want.version}" if want.version else want.name
            servers = [other for other in plan.libraries if key in other.exports]
            target = plan.symbols.get(want.name)
            is_defined = target is not None and target.definition.is_in_output
            section = target.definition.section if target else None
            is_kept = is_defined and (section is None or section in plan.live)
            if allowed and not is_defined:
                continue
            if referenced_key(want.name, plan.command.wrap) != want.name:
                message = f"some linkers let --wrap divert {want.name}, used by {library.name}"
                yield PermittedError(ErrorKind.UNDEFINED, _RULE, message, want.name)
                continue
            if any(server.needed_name in loaded for server in servers):
                continue
            if target and is_defined and not target.is_local:
                continue
            message = f"undefined symbol {want.name}, used by {library.name}"
            if target and is_defined:
                message += f": {target.definition.file} defines it, but it is not exported"
            choice = "library-needs-hidden" if is_defined else "library-undefined"
            if is_made_by_linker(
                want.name, plan.command, section_names, is_dynamic=True, arch=plan.arch
            ):
                # Some linkers make such a name for a library's sake, and export it.
                yield PermittedError(ErrorKind.UNDEFINED, _RULE, message, want.name)
            elif servers or want.version or not on_command_line.issuperset(library.image.needed):
                # The answer lies in a library that some linkers read and others do not.
                yield PermittedError(ErrorKind.UNDEFINED, _RULE, message, want.name)
            elif allowed or library not in plan.needed:
                # Some linkers object to a hidden name even so, or look before they drop a library.
                yield PermittedError(ErrorKind.UNDEFINED, _RULE, message, want.name)
            elif allowed is None and not is_kept and (target or want.name in wished):
                # Some linkers go by another file's symbol, which may be weak or collected.
                yield PermittedError(ErrorKind.UNDEFINED, _RULE, message, want.name)
            elif allowed is False or plan.dialect(choice) == "refused":
                yield LinkError(ErrorKind.UNDEFINED, _RULE, message, want.name)
