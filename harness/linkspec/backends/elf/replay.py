"""Copies a link with one change, to make a control link.

The copy is planned again from the files that were written, so its plan describes exactly what the
linker is given. If a change does not work, there is no control link, and no wrong verdict either.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.elf_class import class_of
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed, Unsupported
from linkmodel.link.inputs.search import built_in_folders
from linkmodel.link.options.command import Command, read_from_disk
from linkmodel.link.options.parse import expand_response_files, parse_command
from linkmodel.link.plan import Plan
from linkmodel.link.planner import make_plan, scrutinised
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.auditor import Change, LinkCopy, Request

_REACH = 1 << 31
_LARGEST_OUTPUT = 1 << 28
_MOST_ROUNDS = 3
# For each rule, the options that remove the cause of a permitted error under it.
_WAIVERS = {
    "structure.entry": ("-e", "0"),
    "library.undefined-in-library": ("--allow-shlib-undefined",),
    "version.is-defined": ("--undefined-version",),
    "resolution.no-duplicates": ("--allow-multiple-definition",),
    "structure.stack-from-objects": ("-z", "execstack"),
}


def copy_link(request: Request, plan: Plan, change: Change, folder: Path) -> LinkCopy | None:
    """Write the changed link into `folder`.

    Returns None if the change does not apply, or if the linker would still have an excuse to
    fail."""
    # In an output this large, the linker's own tables may be out of reach, whatever is removed.
    is_huge = sum(section.size for section in plan.live if section.is_loaded) >= _REACH
    dropped, added = set(plan.command.unknown), []
    if plan.command.chroot:
        return None  # The linker would look for the copied files under that root.
    if change is Change.WITHOUT_UNKNOWNS and not dropped:
        return None  # Of the unknowns, only options can be removed.
    if change is Change.WITHOUT_RELAXATION:
        only_overflows = all(e.kind is ErrorKind.OVERFLOW for e in plan.permitted_errors)
        if not (is_huge and only_overflows and plan.command.relax):
            return None
        added.append("--no-relax")
    elif change is Change.DESPITE_ERRORS:
        if plan.unknowns or not _may_fail_by_layout(plan):
            return None
        added.append("--noinhibit-exec")
    elif change is Change.WITHOUT_EXCUSES:
        if is_huge:
            return None
        dropped |= {"--fatal-warnings", "-fatal-warnings"}
    with suppress(LinkFailed, Unsupported, OSError):
        # A plugin needs the compiler driver's environment, so it is left out. A link that depends
        # on the plugin therefore has no control link.
        dropped |= {each.typed for each in plan.command.given if each.name.startswith("plugin")}
        open_files = partial(_open_files, dialect=plan.dialect)
        copy = write_copy(without_options(request, dropped), folder, open_files)
        for _ in range(_MOST_ROUNDS):
            changed = copy._replace(arguments=[*copy.arguments, *added])
            planned = copy if change is Change.DESPITE_ERRORS else changed
            control = make_plan(parse_command(*planned), plan.dialect)
            if change is Change.WITHOUT_EXCUSES:
                control = scrutinised(control)
            if control.unknowns and change is not Change.WITHOUT_UNKNOWNS:
                break
            errors = (*control.errors, *_standing_excuses(plan, control))
            if change is not Change.WITHOUT_EXCUSES or not errors:
                output = copy.directory / control.command.output_path
                return LinkCopy(changed, control, output, added)
            added += _waivers(control, errors)
            _drop_faulty_relocations(control, errors, folder)
    return None


def _may_fail_by_layout(plan: Plan) -> bool:
    """Whether the linker's layout could be the cause of an error, and an output written despite the
    error would be small enough to audit."""
    command, loaded = plan.command, (section for section in plan.live if section.is_loaded)
    kinds = {error.kind for error in plan.permitted_errors}
    if kinds.isdisjoint((ErrorKind.OVERFLOW, ErrorKind.ASSERTION)) and not plan.script.lays_out:
        return False
    if command.is_flat or not command.is_paged or command.ignores_errors:
        return False
    causes = ((error.rule, error.kind) for error in plan.permitted_errors)
    is_vast = ("layout.no-overlap", ErrorKind.BAD_INPUT) in causes
    return not is_vast and sum(s.size for s in loaded if s.type != SHT.NOBITS) < _LARGEST_OUTPUT


def _standing_excuses(plan: Plan, control: Plan) -> list[LinkError]:
    """Return the control link's permitted errors, except those for rare script constructs that this
    linker is already known to support."""
    if not control.script.source.extensions:
        return list(control.permitted_errors)
    from linkmodel.link.script.refusals import rare_constructs

    known = {name for name, e in rare_constructs(plan).items() if e not in plan.permitted_errors}
    void = [error for name, error in rare_constructs(control).items() if name in known]
    return [error for error in control.permitted_errors if error not in void]


def without_options(request: Request, dropped: Collection[str]) -> Request:
    """Remove options from a request. `dropped` holds each as it was typed, with its value."""
    kept = (each for each in _arguments(request) if " ".join(each) not in dropped)
    return request._replace(arguments=[word for each in kept for word in each])


def _arguments(request: Request) -> Iterator[tuple[str, ...]]:
    """Yield each input, and each option with its value, in order. Response files are expanded."""
    command = parse_command(*request)
    words, options = expand_response_files(request.arguments, command), iter(command.options)
    for word in words:
        if word.startswith("-") and word != "-":
            yield (word, *(next(words) for _ in next(options)[1:]))
        else:
            yield (word,)


def _open_files(command: Command, dialect: Dialect) -> None:
    command = make_plan(command, dialect).command
    for name in command.lists_of_names:
        command.find(name)  # A linker opens it even if the plan has no use for it.


def write_copy(request: Request, root: Path, open_files: Callable[[Command], None]) -> Request:
    """Copy each file that `open_files` reads to the same absolute path under `root`, and return the
    request for a link of the copies."""
    files: dict[Path, bytes] = {}

    def read(path: Path) -> bytes | None:
        if (data := request.read(path)) is not None:
            files[path] = data
        return data

    def moved(path: Path | str) -> Path:
        if not Path(os.path.normpath(f"{root}{path}")).is_relative_to(root):
            raise Unsupported(f"a path that leads above the root: {path}")
        return Path(f"{root}{path}")

    open_files(command := parse_command(*request._replace(read=read)))
    moved(request.directory).mkdir(parents=True, exist_ok=True)
    for path in (*files, request.directory / command.output_path):
        moved(path).parent.mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        moved(path).write_bytes(data)

    words: list[str] = []
    for argument in _arguments(request):
        # Parse the argument alone, to learn which files it names.
        asked = parse_command(["-o", "", "--push-state", *argument], Path())
        if asked.map_path or asked.side_outputs:
            continue  # A control link must not write over the user's files.
        names = [given.name for given in asked.inputs if not given.is_library]
        names += [asked.output_path, *asked.library_paths]
        names += [*asked.version_scripts, *asked.dynamic_lists, *asked.export_lists]
        names += [*asked.lists_of_names, *asked.requested("in-implib")]
        last = argument[-1]
        for name in names:
            if os.path.isabs(name) and (name == asked.output_path or moved(name).exists()):
                last = last.removesuffix(name) + str(moved(name))
        words += (*argument[:-1], last)
    return Request(words, moved(request.directory), read_from_disk)


def _waivers(plan: Plan, errors: Sequence[LinkError]) -> Iterator[str]:
    """Yield the options that remove those of the errors which no relocation causes."""
    for rule in dict.fromkeys(error.rule for error in errors if error.section is None):
        if rule == "link.input-exists":  # Only GNU ld has search paths of its own.
            yield from (f"-L{folder}" for folder in built_in_folders(plan.arch))
        yield from _WAIVERS.get(rule, ())


def _drop_faulty_relocations(plan: Plan, errors: Sequence[LinkError], root: Path) -> None:
    at_fault: dict[Section, set[str | None]] = {}
    for error in errors:
        # GNU ld finds a TLS mismatch in the symbol tables, so removing relocations does not help.
        if error.section and error.kind is not ErrorKind.TLS_MISMATCH:
            at_fault.setdefault(error.section, set()).add(error.symbol)
    for file in {plan.live[section] for section in at_fault}:
        archive = next((member.archive for member in plan.members if member.file is file), None)
        path = Path(os.path.normpath(plan.command.directory / (archive or file.name)))
        if path.is_relative_to(root):  # A script may name a file of the system by its own path.
            original = plan.archives[archive][file.name] if archive else path.read_bytes()
            changed = _drop_relocations(plan, file, original, at_fault)
            path.write_bytes(path.read_bytes().replace(original, changed))


def _drop_relocations(
    plan: Plan, file: ElfFile, data: bytes, at_fault: Mapping[Section, Collection[str | None]]
) -> bytes:
    """Return the object without its relocations against the symbols at fault. Its size is kept, so
    that it can be replaced inside an archive."""
    elf, changed = class_of(file.header), bytearray(data)
    for table in (section for section in file.sections if section.type in (SHT.REL, SHT.RELA)):
        section = file.sections[table.info]
        if section not in at_fault:
            continue
        names, targets = at_fault[section], plan.targets[file]
        # A TLS sequence is malformed if it lacks one of its relocations, so all of them go.
        operands = (plan.arch.relocations[each.type].operand for each in section.relocations)
        drops_all = None in names or any(operand.is_thread_local for operand in operands)
        places = {r.offset for r in section.relocations if targets[r.symbol].name in names}
        form = elf.rela if table.type == SHT.RELA else elf.rel
        kept = (r for r in form.unpack(table.data) if not drops_all and r.offset not in places)
        entries = b"".join(map(form.pack, kept))
        changed[table.offset : table.offset + len(entries)] = entries
        at = file.header.shoff + table.number * elf.shdr.size
        *before, _, link, info, align, entry_size = elf.shdr.unpack_from(data, at)
        header = elf.shdr.pack(*before, len(entries), link, info, align, entry_size)
        changed[at : at + len(header)] = header
    return bytes(changed)
