"""What a scenario's program must print, worked out from the plans of its links.

A plan says which definition a use denotes, or that the loader decides. The loader takes the first
module that exports the name. Where the rules leave the outcome open, nothing is predicted.
"""

from collections import defaultdict
from collections.abc import Mapping

from linkmodel.formats.elf.abi import SHT, STB, STT
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkspec.generate.render import PARTIAL, last_output, output_of
from linkspec.generate.scenario import File, Scenario, Sort, Use, sort_of
from linkspec.generate.snippets import snippets_of
from linkspec.generate.source import is_shown


class _Unpredictable(Exception):
    """The program may not run at all, or sound linkers may make it do different things."""


def predict_output(scenario: Scenario, plans: Mapping[str, Plan]) -> str | None:
    """`plans` has every link, by the name of its output."""
    if not scenario.shows_tags or scenario.output == "shared":
        return None
    try:
        process = _Process(scenario, plans)
        return "".join(process.shown(file, use) for file in scenario.called for use in file.uses)
    except _Unpredictable:
        return None


class _Process:
    def __init__(self, scenario: Scenario, plans: Mapping[str, Plan]) -> None:
        self.cpu, self.program = snippets_of(scenario.arch), plans[last_output(scenario)]
        needed = [library.needed_name for library in self.program.needed]
        self.scope = [self.program, *(plans[name] for name in needed)]
        self.exports: dict[tuple[Plan, str], list[ResolvedSymbol]] = defaultdict(list)
        for plan in self.scope:
            for export in plan.exports:
                self.exports[plan, export.name].append(export)
        self.homes = {
            file.name: plans[output_of(given)]
            for given in scenario.inputs
            for file in given.files
            if given.kind == "library"
        }
        has_aliases = any(d.alias for file in scenario.files for d in file.definitions)
        is_unpredictable = (
            any(plan.permitted_errors or plan.optional for plan in plans.values())
            or self.program.command.entry is not None
            or any(map(_may_be_exported, (t for p in self.scope for t in p.symbols.values())))
            # Linkers differ in what they export for a library that the program does not list.
            or any(each.needed_name not in needed for plan in self.scope for each in plan.needed)
            # A copy relocation moves the aliases too, which then preempt another library's.
            or (self.program.copied and has_aliases and len(needed) > 1)
            # A copied symbol's version can likewise capture unversioned references.
            or (any(target.version for target in self.program.copied) and len(needed) > 1)
        )
        if is_unpredictable:
            raise _Unpredictable
        for plan in self.scope:  # The loader must bind even the names that no running code uses.
            for target in plan.symbols.values():
                self._bind(plan, target)

    def shown(self, file: File, use: Use) -> str:
        sort, plan = sort_of(use.name), self.homes.get(file.name, self.program)
        own = None if use.version else file.definition(use.name)
        needs_loader = sort is Sort.THREAD_LOCAL or (own and own.is_indirect)
        if plan not in self.scope or (needs_loader and not self.program.is_dynamic):
            raise _Unpredictable
        if not is_shown(self.cpu, use):
            return ""
        if own and own.bind == "local":
            return " " if own.place.endswith("zeros") else own.tag
        definition = self._bind(plan, _target(plan, file, use))
        is_untyped = sort is Sort.FUNCTION and definition.type == STT.NOTYPE
        if is_untyped and _target(plan, file, use).definition.kind is Kind.SHARED:
            raise _Unpredictable  # A program may take it for a variable, and copy it.
        if sort is Sort.ABSOLUTE:
            return str(definition.value & 7)
        if definition.kind is Kind.UNDEFINED:
            if not use.weak or self.cpu.way(use.way, sort).gives != "address":
                raise _Unpredictable
            return " "
        return self._tag(definition, sort)

    def _bind(self, plan: Plan, target: ResolvedSymbol) -> Definition:
        own = target.definition
        if not target.preemptible and own.kind is not Kind.UNDEFINED:
            return own
        for module in self.scope:
            exports = self.exports[module, target.name]
            if target.version:
                exports = [each for each in exports if each.version in (None, target.version)]
            if not exports:
                continue
            found = exports[0].definition
            is_unclear = len(exports) > 1 or (exports[0].hidden_version and not target.version)
            # glibc will not run the program's resolver for a library, which it relocates first.
            is_early = module is self.program and found.type == STT.GNU_IFUNC
            is_unclear |= found.bind == STB.GNU_UNIQUE  # The first lookup in the process decides.
            if is_unclear or is_early or not target.preemptible:
                raise _Unpredictable
            return found
        if own.kind is not Kind.UNDEFINED or not target.weak_reference:
            raise _Unpredictable
        return own

    def _tag(self, definition: Definition, sort: Sort) -> str:
        section, at = definition.section, definition.value
        if definition.kind is Kind.COMMON or (section and section.type == SHT.NOBITS):
            return " "
        is_indirect = definition.type == STT.GNU_IFUNC
        if section is None or (is_indirect and not self.program.is_dynamic):
            raise _Unpredictable
        bit = 0
        if sort is Sort.FUNCTION:
            byte, bit = divmod(self.cpu.function.tag_bit, 8)
            at += byte + (self.cpu.function.resolver_size if is_indirect else 0)
        if at >= len(section.data) or any(r.offset == at for r in section.relocations):
            raise _Unpredictable
        return chr(int.from_bytes(section.data[at : at + 2], "little") >> bit & 0xFF | ord(" "))


def _may_be_exported(target: ResolvedSymbol) -> bool:
    """Linkers differ on a symbol whose own version conflicts with the version script."""
    own = target.definition
    return bool(own.version and own.is_in_output and not (target.exported or target.is_local))


def _target(plan: Plan, file: File, use: Use) -> ResolvedSymbol:
    name, wanted = f"{file.name}.o", f"{use.name}@{use.version}" if use.version else use.name
    objects = [o for o in plan.objects if o.name == name or o.name.endswith(f"({name})")]
    for found in objects or [o for o in plan.objects if o.name == PARTIAL]:
        for symbol, target in zip(found.symbols, plan.targets[found], strict=True):
            if symbol.name.replace("@@", "@") == wanted and symbol.bind != STB.LOCAL:
                return target
    raise _Unpredictable
