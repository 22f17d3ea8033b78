"""Planning an ld64 link: read the inputs, resolve the symbols, and find what is live."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from linkmodel.formats.elf.records import decode_name
from linkmodel.link.errors import (
    ErrorKind,
    LinkError,
    LinkFailed,
    PermittedError,
    Unsupported,
    not_found,
    refusing_bad_files,
)
from linkmodel.link.symbols import Kind
from linkmodel.macho.abi import APPLE_NAMES
from linkmodel.macho.atoms import Use
from linkmodel.macho.collect import collect
from linkmodel.macho.inputs import Found, InputArchive, read_inputs
from linkmodel.macho.libraries import Library, Read
from linkmodel.macho.liveness import initialisers, live_atoms
from linkmodel.macho.options import Command
from linkmodel.macho.plan import Plan
from linkmodel.macho.references import read_object
from linkmodel.macho.resolve import ResolvedSymbol, duplicates, resolve


@refusing_bad_files()
def make_plan(command: Command, read: Read, cpu: str) -> Plan:
    """Raises LinkFailed or Unsupported."""
    if set(command.values("-arch")) - {APPLE_NAMES[cpu]}:
        raise Unsupported(f"an -arch other than {APPLE_NAMES[cpu]}")
    if set(command.values("-platform_version")) - {"macos"}:
        raise Unsupported("a platform other than macOS")
    inputs = read_inputs(command, read, cpu)
    dylibs = (f for f, _ in inputs if isinstance(f, Library) and not f.name.endswith(".tbd"))
    if command.is_flat and (dylib := next(dylibs, None)):
        raise Unsupported(f"-flat_namespace, which also searches the libraries of {dylib.name}")
    files, members, providers = collect(command, inputs)
    objects = [read_object(file) for file in files]
    symbols = resolve(command, objects, providers)
    archives = dict.fromkeys(file for file, _ in inputs if isinstance(file, InputArchive))
    unextracted = [
        member for archive in archives for member in archive.members if member not in members
    ]
    wanted, unwanted = (_patterns(command, read, f"-{un}exported_symbol") for un in ("", "un"))
    if wanted is not None and unwanted is not None:
        raise Unsupported("both exported and unexported symbols")
    exports = dict(_exports(symbols, wanted, unwanted or []))
    plan = Plan(command, cpu, objects, members, unextracted, _libraries(inputs), symbols, exports)
    plan = replace(plan, initialisers=initialisers(plan, inputs))
    plan = replace(plan, live=live_atoms(plan, names_exports=wanted is not None))
    live = {None, *plan.live}
    exports = {
        name: must and symbols[name].definitions[0].location.atom in live
        for name, must in exports.items()
    }
    for name in wanted or ():
        is_pattern = any(character in name for character in "*?[")
        if not is_pattern and name not in exports:
            raise Unsupported(f"exporting {name}, which no object defines")
    problems = [*duplicates(symbols), *_undefined(plan), *_unfixable(plan)]
    if command.has("-dead_strip"):  # Some linkers accept a duplicate in dead code.
        problems = [_as_permitted(plan, problem) for problem in problems]
    errors = [problem for problem in problems if not isinstance(problem, PermittedError)]
    permitted_errors = [problem for problem in problems if isinstance(problem, PermittedError)]
    return replace(plan, exports=exports, errors=errors, permitted_errors=permitted_errors)


def _libraries(inputs: Sequence[Found]) -> dict[Library, set[str]]:
    libraries: dict[Library, set[str]] = {}
    for file, mode in inputs:
        if isinstance(file, Library):
            libraries.setdefault(file, set()).add(mode)
    return libraries


def _patterns(command: Command, read: Read, option: str) -> list[str] | None:
    patterns = command.values(option)
    for path in command.values(f"{option}s_list"):
        if (data := read(path)) is None:
            raise LinkFailed(not_found(f"cannot find {path}"))
        lines = (line.partition("#")[0].strip() for line in decode_name(data).splitlines())
        patterns += filter(None, lines)
    return patterns if command.has(option, f"{option}s_list") else None


def _exports(
    symbols: Mapping[str, ResolvedSymbol], wanted: list[str] | None, unwanted: list[str]
) -> Iterator[tuple[str, bool]]:
    """Each symbol that may be exported, and whether it must be."""
    for name, resolved in symbols.items():
        visible = [symbol for symbol in resolved.of_winning_rank if not symbol.is_hidden]
        is_listed = wanted is None or any(fnmatchcase(name, pattern) for pattern in wanted)
        if visible and is_listed and not any(fnmatchcase(name, pattern) for pattern in unwanted):
            is_sure = resolved.is_weak or len(visible) == len(resolved.of_winning_rank)
            yield name, is_sure and not all(symbol.may_be_hidden for symbol in visible)


def _undefined(plan: Plan) -> Iterator[LinkError]:
    command = plan.command
    users = {r.target: atom.file for atom in reversed(plan.live) for r in atom.references}
    users |= {reference.target: atom.file for atom, reference in plan.initialisers}
    users |= dict.fromkeys(command.values("-u"), "-u")
    users[command.entry or ""] = "the entry point"
    for name, symbol in plan.symbols.items():
        if name == command.entry and not symbol.definitions:
            if symbol.library or command.may_leave_undefined(name):
                raise Unsupported("an entry point in another image")
        elif symbol.kind is not Kind.UNDEFINED or command.may_leave_undefined(name):
            continue
        message = f"undefined symbol {name}, which {users.get(name, 'dropped code')} refers to"
        rule = "macho.weak-import" if symbol.weak_reference else symbol.rule
        error = LinkError if name in users else PermittedError
        yield error(ErrorKind.UNDEFINED, rule, message, name)


def _unfixable(plan: Plan) -> Iterator[LinkError]:
    """References that dyld could not fix up. It patches only whole pointers, in writable
    segments."""
    for atom in plan.live:
        for reference in atom.references:
            symbol = plan.symbols[reference.target] if isinstance(reference.target, str) else None
            is_import = symbol and symbol.kind is Kind.SHARED
            is_read_only = atom.section.segment == "__TEXT"
            if (is_import and reference.use in (Use.ADDRESS, Use.DIFFERENCE)) or (
                is_read_only and reference.use is Use.POINTER
            ):
                message = f"{atom} refers to {reference.label} in a way that dyld cannot fix"
                yield PermittedError(
                    ErrorKind.NEEDS_PIC, "relocation.needs-pic", message, reference.label
                )


def _as_permitted(plan: Plan, problem: LinkError) -> LinkError:
    location = (
        plan.location_of(problem.symbol or "") if problem.kind is ErrorKind.DUPLICATE else None
    )
    if location and location.atom not in plan.live:
        return problem.permitted()
    return problem
