"""The first half of the linker: from a command to a plan.

Start at `_plan`, which lists the steps in order. The functions before it deal with options and
scripts that the model does not understand. The checks for errors come last.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from linkmodel.arch.table import Arch, LinkFacts
from linkmodel.formats.elf.abi import EM, SHT, STV
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import Script
from linkmodel.link.check.abi_flags import check_abi_flags
from linkmodel.link.check.ambiguous import (
    ambiguous_names,
    ambiguous_uses,
    optional_libraries,
    redefined_linker_symbols,
    widen,
)
from linkmodel.link.check.features import check_features
from linkmodel.link.check.options import check_oddities, check_options, is_waived, may_go_on
from linkmodel.link.check.overflow import check_overflow
from linkmodel.link.check.relocation_scan import RelocationScan
from linkmodel.link.check.stack import check_stack_requests
from linkmodel.link.check.undefined import check_library_references, check_undefined, is_missing
from linkmodel.link.columns import InputColumns
from linkmodel.link.errors import (
    LinkError,
    LinkFailed,
    PermittedError,
    Unknown,
    UnknownKind,
    Unsupported,
    not_found,
    refusing_bad_files,
)
from linkmodel.link.inputs.archive import InputArchive, MemberContents
from linkmodel.link.inputs.dependent import add_dependent_libraries
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.objects import global_symbols
from linkmodel.link.inputs.search import Found, Inputs, arch_of
from linkmodel.link.options.command import Command, Output
from linkmodel.link.options.defsym import is_plain_defsym
from linkmodel.link.plan import Plan
from linkmodel.link.resolve import linker_defined
from linkmodel.link.resolve.by_options import with_undefined_globs, without_unique_binding
from linkmodel.link.resolve.comdat import discard_duplicate_groups
from linkmodel.link.resolve.exports import Exports
from linkmodel.link.resolve.extraction.collect import Collected, collect
from linkmodel.link.resolve.imports import bind_to_libraries, needed_libraries
from linkmodel.link.resolve.liveness import collect_garbage, contents
from linkmodel.link.resolve.precedence import resolve
from linkmodel.link.resolve.references import check_sites, link_symbol_tables, targets_by_object
from linkmodel.link.resolve.uses import distinct_uses
from linkmodel.link.resolve.versions import Versions
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkmodel.link.unwind_index import index_entries, index_parts
from linkmodel.link.variance.dialect import Dialect, pinned

if TYPE_CHECKING:
    from linkmodel.link.script.planning import ScriptPlanner
    from linkmodel.link.secure_gateways import SecureGateways

GNU_LD = pinned()
Gather = Callable[[Command, Sequence[Found], Dialect], Collected]
"""A function that chooses the files that take part. It is `collect`, except under LTO."""


def make_plan(command: Command, dialect: Dialect = GNU_LD, gather: Gather = collect) -> Plan:
    """Raises LinkFailed if an input cannot be found or read. Other errors are part of the plan."""
    options = [Unknown(UnknownKind.OPTION, f"the option {o}", (o,), False) for o in command.unknown]
    named = [option.message for option in options]
    try:
        with refusing_bad_files():
            plan = _plan_with_scripts(command, dialect, gather)
    except Unsupported as error:
        raise Unsupported(*named, *error.args) from None
    except LinkFailed as failure:
        if options:  # What looks like a missing input may be an option's value.
            raise Unsupported(*named) from None
        if may_go_on(command, failure):
            raise Unsupported(f"an option that lets the link go on after: {failure}") from None
        raise
    return replace(plan, unknowns=(*options, *plan.unknowns)) if options else plan


def _plan_with_scripts(command: Command, dialect: Dialect, gather: Gather) -> Plan:
    """If the scripts cannot be carried out, the link is planned without their layout."""
    inputs = Inputs(command, dialect)
    plan = partial(_plan, command, inputs, dialect, gather)
    has_script = inputs.script != Script() or any(each.is_script for each in command.all_inputs)
    if not has_script and all(map(is_plain_defsym, command.defsym)):
        return plan(None)
    from linkmodel.link.script.planning import ScriptPlanner
    from linkmodel.link.script.prepare import drop_layout

    try:
        return plan(ScriptPlanner(command, inputs, dialect))
    except Unsupported as error:  # If the scripts are not the cause, it is raised again.
        inputs.script = drop_layout(inputs.script, error.args)
    try:
        with refusing_bad_files():
            return plan(ScriptPlanner(command, inputs, dialect))
    except (Unsupported, LinkFailed) as error:  # What was dropped may be the cause.
        raise Unsupported(*dict.fromkeys((*inputs.script.obstacles, str(error)))) from None


def _plan(
    command: Command,
    inputs: Inputs,
    dialect: Dialect,
    gather: Gather,
    scripts: "ScriptPlanner | None",
) -> Plan:
    """`scripts` is None without a linker script, and `gateways` for all but some Arm firmware."""
    # 1. Choose the files that take part.
    if not inputs.found:
        raise LinkFailed(not_found("no input files"))
    command = scripts.command if scripts else command
    if command.undefined_globs:
        command = with_undefined_globs(command, inputs.found)
    files, columns = _with_dependent_libraries(command, inputs, dialect, gather)
    if gateways := _secure_gateways(command, files, dialect):
        files = gateways.add_veneers(files)
        columns = InputColumns(files.objects)
    if scripts and (matched := scripts.match(files)) is not files:
        files, columns = matched, InputColumns(matched.objects)
    libraries = tuple(dict.fromkeys(mention.library for mention in files.mentions))
    arch = arch_of(inputs, files.objects, libraries)
    if arch.variant:
        facts = command.cpu_options, command.emulation, command.output is Output.RELOCATABLE
        arch = arch.variant(
            LinkFacts(files.objects, *facts, dialect, command.is_position_independent)
        )

    # 2. Choose the sections that may go into the output.
    discarded = files.discarded or discard_duplicate_groups(files.objects, dialect)
    live = contents(command, files.objects, discarded)
    if scripts:
        scripts.discard(live)
    index = index_parts(arch, live)  # On Arm, a function's unwind entries are dropped with it.
    for part in [part for part, code in index.items() if code not in live]:
        del live[part]
    damaged = check_sites(arch, columns, live, is_final=command.output is not Output.RELOCATABLE)

    # 3. Choose a definition for each name: first among the objects, and then from elsewhere.
    ranked = files.by_precedence or files.objects
    resolved, duplicates = resolve(command, ranked, discarded, dialect)
    if gateways:
        gateways.move_names(resolved, files.objects)
    shortcuts = gateways.shortcuts() if gateways else {}
    if not command.gnu_unique:
        resolved = without_unique_binding(resolved)
    versions = Versions(command, resolved, dialect)
    exports = Exports(command, files.members, versions, dialect)
    complete = partial(_complete, command, arch, scripts, files, resolved, exports, dialect)
    symbols, needed = complete(live, None)
    targets = link_symbol_tables(command, columns, symbols, dialect, shortcuts)

    # 4. Drop the sections that nothing reaches.
    if command.gc_sections:
        kept, lost = (scripts.roots(), scripts.lost_roots()) if scripts else ([], set())
        asked = replace(command, undefined=scripts.undefined) if scripts else command
        roots = [*_roots(asked, symbols), *kept, *(gateways.roots(symbols) if gateways else ())]
        live, reached = collect_garbage(command, columns, live, targets, roots, dialect, lost)
        # Repeat step 3, as what is left may need fewer libraries and `__start_` symbols.
        used = {key for key, target in symbols.items() if target in reached}
        symbols, needed = complete(live, used)
        targets = link_symbol_tables(command, columns, symbols, dialect, shortcuts)
    if fatal := [error for section, error in damaged.items() if section in live]:
        raise LinkFailed(*fatal)

    # 5. Put the plan together, and look for errors.
    entry = symbols.get(command.entry_name or "")
    archives = (found.file for found in inputs.found if isinstance(found.file, InputArchive))
    plan = Plan(
        command=command,
        dialect=dialect,
        arch=arch,
        found=tuple(inputs.found),
        objects=files.objects,
        inputs=columns,
        members=files.members,
        archives={s.archive.name: MemberContents(s.members) for s in archives},
        libraries=libraries,
        needed=needed,
        optional=optional_libraries(command, files.mentions, symbols, needed),
        symbols=symbols,
        targets=targets_by_object(columns, targets),
        target_columns=targets,
        versions=versions.declared,
        entry=entry if entry and entry.definition.is_in_output else None,
        live=live,
        discarded=discarded,
        veneer_objects=gateways.file_names if gateways else frozenset(),
    )
    plan = scripts.arrange(plan) if scripts else plan
    if index and command.output is not Output.RELOCATABLE:
        index_entries(plan)  # It refuses a form that the model does not know.
    errors = [*plan.unknowns, *inputs.permitted_errors, *files.errors, *duplicates]
    errors += (error.permitted() for error in damaged.values())
    errors += [*redefined_linker_symbols(command, resolved), *versions.unknowns, *exports.unknowns]
    return _check(plan, scripts, gateways, versions, errors)


def _complete(
    command: Command,
    arch: Arch,
    scripts: "ScriptPlanner | None",
    files: Collected,
    resolved: Mapping[str, ResolvedSymbol],
    exports: Exports,
    dialect: Dialect,
    sections: Collection[Section],
    used: Collection[str] | None,
) -> tuple[dict[str, ResolvedSymbol], tuple[Library, ...]]:
    """Adds the definitions that do not come from objects: those of the linker, of `--defsym`, of
    scripts and of shared libraries, in that order. Then decides which names are exported.

    Returns the symbols and the needed libraries. `used` has the names that survive
    `--gc-sections`."""
    section_names = {section.name for section in sections if section.is_loaded}
    is_dynamic = command.is_position_independent or bool(files.mentions)
    aliases = (
        arch.gnu_aliases
        if command.is_program and not (scripts and scripts.replaces_default)
        else ()
    )
    own = linker_defined.with_defsym_references(command, resolved)
    for key in [key for key, target in own.items() if not target.definition.is_in_output]:
        is_made = linker_defined.is_made_by_linker(key, command, arch, section_names, is_dynamic)
        is_made |= key in aliases and not own[key].weak_reference  # A weak one may be zero.
        is_made |= linker_defined.needs_dso_handle(own[key], command)
        if is_made and (not scripts or scripts.lets_linker_define(own[key], arch)):
            own[key] = linker_defined.made_by_linker(own[key])
    libraries = [mention.library for mention in files.mentions]
    own = linker_defined.assign(command, own, libraries)
    own = scripts.define(own, libraries) if scripts else own
    offered = bind_to_libraries(own, files.mentions, dialect)
    bound = own | offered
    needed = needed_libraries(files.mentions, bound, used, dialect)

    # A library that is not needed defines nothing, not even for a weak reference.
    kept = [mention for mention in files.mentions if mention.library in needed]
    names = {library.name for library in needed}
    unserved = {
        key: own[key]
        for key, target in offered.items()
        if target.definition.kind is Kind.SHARED and target.definition.file not in names
    }
    bound |= unserved | bind_to_libraries(unserved, kept, dialect)
    return exports.decide(bound, needed), needed


def _roots(command: Command, symbols: Mapping[str, ResolvedSymbol]) -> list[ResolvedSymbol]:
    """The symbols that `--gc-sections` must keep, because they are used from outside the module."""
    names = [command.entry_name or "", command.init, command.fini]
    names += [*command.undefined, *command.require_defined]
    roots = [symbols[name] for name in names if name in symbols]
    if command.keep_exported:
        visible = (STV.DEFAULT, STV.PROTECTED)
        roots += (t for t in symbols.values() if t.visibility in visible and not t.is_local)
    return roots + [t for t in symbols.values() if t.exported]


def _with_dependent_libraries(
    command: Command, inputs: Inputs, dialect: Dialect, gather: Gather
) -> tuple[Collected, InputColumns]:
    """Gathers the files, and does so again for as long as they ask for further libraries."""
    while True:
        files = gather(command, inputs.found, dialect)
        columns = InputColumns(files.objects)
        asks_for_libraries = SHT.LLVM_DEPENDENT_LIBRARIES.value in columns.sections.type
        if asks_for_libraries and add_dependent_libraries(inputs, files.objects, dialect):
            continue
        if any(given.brings_needed for given in command.inputs):
            from linkmodel.link.inputs.indirect import add_indirect_libraries

            if add_indirect_libraries(inputs, files.objects):
                continue
        return files, columns


def _secure_gateways(
    command: Command, files: Collected, dialect: Dialect
) -> "SecureGateways | None":
    """Returns None unless the link is of a secure program for Armv8-M."""
    objects = [file for file in files.objects if file.header.machine == EM.ARM]
    names = (symbol.name for file in objects for symbol in global_symbols(file))
    is_asked = command.has("cmse-implib", "in-implib", "out-implib")
    if not (is_asked or any(name.startswith("__acle_se_") for name in names)):
        return None
    from linkmodel.link.secure_gateways import SecureGateways

    return SecureGateways(command, files, dialect)


def _check(
    plan: Plan,
    scripts: "ScriptPlanner | None",
    gateways: "SecureGateways | None",
    versions: Versions,
    errors: list[LinkError | Unknown],
) -> Plan:
    """Returns the plan with these errors, and with those that the checks in `check/` find."""
    command, symbols = plan.command, plan.symbols
    errors += [*check_options(plan), *check_oddities(plan), *check_features(plan)]
    errors += [*check_stack_requests(plan), *check_abi_flags(plan)]
    if gateways:
        errors += gateways.check(plan)
    if "__morestack" in symbols or "__morestack_non_split" in symbols:
        from linkmodel.link.check.split_stacks import callers_of_ordinary_code, check_split_stacks

        plan = replace(plan, split_stacks=callers_of_ordinary_code(plan))
        errors += check_split_stacks(plan)
    if command.output is Output.RELOCATABLE:
        errors += scripts.check(plan, None)[0] if scripts else ()
        return _with_errors(plan, errors)
    return _check_uses(plan, scripts, [*errors, *versions.check(symbols)])


def _check_uses(
    plan: Plan, scripts: "ScriptPlanner | None", errors: list[LinkError | Unknown]
) -> Plan:
    """Checks the relocations, and finds which symbols need a copy or a canonical PLT entry."""
    uses = distinct_uses(plan)
    resolved_uses = uses.where(
        lambda use: use.is_at_run_time and not is_missing(plan.command, use.target)
    )
    scan = RelocationScan(plan, resolved_uses)
    errors = [*errors, *ambiguous_names(plan, uses)]
    errors += [*check_undefined(plan.command, uses), *scan.errors]
    of_scripts, scripted_end = scripts.check(plan, uses) if scripts else ([], 0)
    errors += [*of_scripts, *check_overflow(plan, resolved_uses, scripted_end)]
    errors += check_library_references(plan)
    checked = _with_errors(plan, errors)
    if not checked.errors and (ambiguities := list(ambiguous_uses(plan, resolved_uses))):
        checked = _with_errors(plan, errors + ambiguities)
    return replace(
        checked,
        copied=frozenset(scan.copied),
        canonical=frozenset(scan.canonical),
        text_relocations=scan.text_relocations,
    )


def scrutinised(plan: Plan) -> Plan:
    """Returns the plan with its inputs' irregularities added, or the same plan if none is found.

    Few inputs are irregular, and looking takes time. So this is called only before a linker is
    blamed."""
    from linkmodel.link.check.irregular.find import irregularities

    known: list[LinkError | Unknown] = [*plan.unknowns, *plan.errors, *plan.permitted_errors]
    found = list(irregularities(plan))
    return _with_errors(plan, found + known) if found else plan


def _with_errors(plan: Plan, found: list[LinkError | Unknown]) -> Plan:
    """Sorts what the checks found into the plan's errors, permitted errors and unknowns.

    An error about an ambiguous symbol holds for only one reading of it, so it is left out. An error
    that a linker may overlook becomes a permitted one."""
    if not found:
        return plan
    unknowns = (each for each in dict.fromkeys(found) if isinstance(each, Unknown))
    plan = replace(plan, unknowns=widen(unknowns, plan))
    errors = (each for each in dict.fromkeys(found) if isinstance(each, LinkError))
    distinct = [e for e in errors if (e.symbol or "").partition("@")[0] not in plan.ambiguous]
    distinct = [e.permitted() if is_waived(plan, e) else e for e in distinct]
    return replace(
        plan,
        errors=tuple(error for error in distinct if not isinstance(error, PermittedError)),
        permitted_errors=tuple(error for error in distinct if isinstance(error, PermittedError)),
    )
