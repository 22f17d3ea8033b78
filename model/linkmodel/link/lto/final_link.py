"""The second part of an LTO link, in which generated objects take the place of the IR files.

It is planned like any other link. Linkers differ in how much they remember from the first part.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.errors import (
    ErrorKind,
    LinkError,
    Unknown,
    UnknownKind,
    Unsupported,
    ambiguous,
)
from linkmodel.link.inputs.library import Library
from linkmodel.link.lto.final_files import FinalFiles
from linkmodel.link.lto.first_link import FirstLink
from linkmodel.link.lto.reports import Told
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan
from linkmodel.link.planner import make_plan
from linkmodel.link.resolve.comdat import LTO_OBJECT
from linkmodel.link.script.matching import matches_glob
from linkmodel.link.symbols import Kind

# What linkers call the generated objects. lld may also use the name of the IR file.
_GENERATED_NAMES = ("/tmp/cc000000.ltrans0.ltrans.o", "/tmp/lto-llvm-0.o", "lto.tmp", "a.lto.o")


def read_generated(objects: Sequence[bytes]) -> list[ElfFile]:
    """Each is linked as it stands, even if it holds IR again, as it does after `gcc -r -flto`."""
    try:
        return [read_elf(f"{LTO_OBJECT} {n}>", data) for n, data in enumerate(objects, 1)]
    except (FormatError, UnsupportedFormat) as error:
        raise Unsupported(f"what the compiler generated: {error}") from None


def plan_final_link(command: Command, first: FirstLink, generated: Sequence[ElfFile]) -> Plan:
    plan = make_plan(command, first.dialect, FinalFiles(first, generated).gather)
    # library.as-needed: a library may stay for a reference that the compiler has removed.
    optional = {each.name for each in (*plan.optional, *first.plan.needed, *first.plan.optional)}
    excused = [error for error in plan.errors if _was_met_earlier(first.plan, error)]
    permitted = (*excused, *_found_earlier(first.plan), *_met_only_late(first.plan, plan))
    unknowns = (*_weakened_imports(first.plan, plan), *_file_patterns(first), *_wrapping(first))
    return replace(
        plan,
        archives=_without_ir_members(plan, first),
        needed=_in_given_order(plan.needed, first),
        optional=tuple(x for x in plan.libraries if x.name in optional and x not in plan.needed),
        errors=tuple(error for error in plan.errors if error not in excused),
        permitted_errors=(*plan.permitted_errors, *(error.permitted() for error in permitted)),
        unknowns=(*plan.unknowns, *unknowns),
    )


def _without_ir_members(plan: Plan, first: FirstLink) -> dict[str, Mapping[str, bytes]]:
    """Removes the compiled IR members from the archives, as they must not count as left out."""
    ir, archives = {file.name for file in first.ir_files}, dict(plan.archives)
    for name, members in plan.archives.items():
        if not ir.isdisjoint(members):
            archives[name] = {member: members[member] for member in members if member not in ir}
    return archives


def _in_given_order(needed: Sequence[Library], first: FirstLink) -> tuple[Library, ...]:
    """DT_NEEDED follows the command line, even for a library that only generated code needs."""
    given = [mention.library for mention in first.files.mentions if mention.library in needed]
    return tuple(sorted(needed, key=given.index))


def _found_earlier(first: Plan) -> list[LinkError]:
    """The errors that a linker may report before the compiler has removed their cause."""
    errors = (*first.errors, *first.permitted_errors)
    return [error for error in errors if error.kind in (ErrorKind.DUPLICATE, ErrorKind.VERSION)]


def _was_met_earlier(first: Plan, error: LinkError) -> bool:
    """Whether the error's symbol was still defined before compilation. A linker may check a version
    script's or a library's names at that point."""
    target = first.symbols.get(error.symbol or "")
    is_looked_for = error.rule in ("version.script", "library.undefined-in-library")
    return is_looked_for and target is not None and target.definition.is_in_output


def _file_patterns(first: FirstLink) -> Iterator[Unknown]:
    """A script's file pattern may match a generated object, whose name is the linker's choice."""
    rules = (rule for output in first.plan.script.source.outputs for rule in output.input_rules)
    patterns = {p for r in rules for each in r.patterns for p in (r.file, *each.excluded_files)}
    names = list(_GENERATED_NAMES)
    if first.compilation and first.compilation.compiler == "llvm":
        names += (f"a.lto.{os.path.basename(file.name)}" for file in first.ir_files)
    for pattern in sorted(patterns - {"*"}):
        if any(matches_glob(name, pattern.removeprefix(":")) for name in names):
            why = f"the pattern {pattern}, which may or may not match a generated object"
            yield Unknown(UnknownKind.SCRIPT, why, is_confined=False)


def _met_only_late(first: Plan, final: Plan) -> Iterator[LinkError]:
    """A reference that came after its archive is satisfied only if the linker searches again."""
    for member in final.members:
        target = first.symbols.get(member.symbol or "")
        if target and target.definition.kind is Kind.UNDEFINED and not target.weak_reference:
            message = f"{target.name} is used only after {member.archive}, which defines it"
            yield LinkError(ErrorKind.UNDEFINED, "archive.search-order", message, target.name)


def _weakened_imports(first: Plan, final: Plan) -> Iterator[Unknown]:
    """An import may be weak or strong if the compiler has removed its only strong reference."""
    for key, target in final.symbols.items():
        earlier = first.symbols.get(key) if not target.definition.is_in_output else None
        if target.weak_reference and earlier and earlier.referrers and not earlier.weak_reference:
            why = f"{target.name}, whose only strong reference the compiler has removed"
            yield ambiguous(why, target.name)


def _wrapping(first: FirstLink) -> Iterator[Unknown]:
    """A compiler that is not told of `--wrap` binds a call from one IR file to another itself."""
    plan, ir = first.plan, {file.name for file in first.ir_files}
    for name in plan.command.wrap:
        target, wrapper = plan.symbols.get(name), plan.symbols.get(f"__wrap_{name}")
        if not (target and wrapper and target.definition.file in ir):
            continue
        told = first.told.get(target.definition.file, {}).get(name, Told.NOTHING)
        users = (file for file in first.ir_files if file.name in wrapper.referrers)
        is_used = any(s.name == name and not s.shndx for file in users for s in file.symbols)
        if is_used and Told.REDEFINED not in told:
            yield ambiguous(f"a use of {name} in IR, which the compiler may hide from --wrap")
