"""The steps that a script adds to each phase of planning. Only links with a script import this."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from math import inf

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import SHF, SHN, SHT
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.script.syntax import (
    Assignment,
    InputRule,
    Insertion,
    OutputRule,
    Script,
    SectionPattern,
    Statement,
)
from linkmodel.link.errors import LinkError, Unknown, Unsupported
from linkmodel.link.inputs.archive import InputArchive
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.search import Inputs
from linkmodel.link.options.command import Command, Output
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.comdat import discard_duplicate_groups
from linkmodel.link.resolve.extraction.collect import Collected
from linkmodel.link.resolve.linker_defined import is_from_built_in_script
from linkmodel.link.resolve.liveness import contents, is_constructor
from linkmodel.link.resolve.section_order import listed_ranks
from linkmodel.link.resolve.uses import Uses
from linkmodel.link.script import prepare
from linkmodel.link.script.adapt import changed_object, changes
from linkmodel.link.script.choices import Choices
from linkmodel.link.script.limits import find_unknowns
from linkmodel.link.script.matching import Matcher, flags_of, name_of
from linkmodel.link.script.ordering import Order
from linkmodel.link.script.precheck import check_layout, check_uses
from linkmodel.link.script.ranges import low
from linkmodel.link.script.sketch import is_rewritten
from linkmodel.link.script.symbols import Constants, define_symbols, wanted_names
from linkmodel.link.script.tables import UNLOADED, needed_tables, possible_tables
from linkmodel.link.script_plan import Contents, Match, Member, ScriptPlan, ScriptSymbols
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect

_BUILT_IN_INPUTS = re.compile(
    r"COMMON|\.([lst]?(text|data|rodata|bss)|(pre)?init|fini|[cd]tors|eh_frame|gcc_except_table"
    r"|comment|debug|gnu|ARM|interp|got|plt|dyn|note\.gnu)([._1].*)?"
)
"""The input sections that GNU ld's built-in script places."""
_END_NAMES = ("end", "etext", "edata", "bss_start")
_BLOB_ALIGN = 8
"""lld gives a `-b binary` input this alignment, and GNU ld gives it none."""
# Discarding one of these tables undoes the option that asks for it.
_OPTIONS_UNDONE: dict[str, dict[str, object]] = {
    ".eh_frame_hdr": {"eh_frame_hdr": False},
    ".note.gnu.build-id": {"build_id": None},
    ".note.package": {"package_metadata": None},
    ".interp": {"interpreter": None, "no_interpreter": True},
    ".hash": {"hash_style": None},
    ".gnu.hash": {"hash_style": None},
}


class ScriptPlanner:
    """The planner calls the public methods in the order in which they are defined."""

    def __init__(self, command: Command, inputs: Inputs, dialect: Dialect) -> None:
        self._inputs, self._dialect, self._choices = inputs, dialect, Choices(dialect)
        command, script = prepare.take_defsyms(command, inputs.script, self._choices)
        self._is_added = False
        self.replaces_default = any(given.is_script for given in command.all_inputs)
        if script.is_complete and not self.replaces_default:
            where = next((statement.where for statement in script.statements), "SECTIONS")
            script.extensions["SECTIONS in an input file"] = where
            self._is_added = self._choices.choose("script-as-input", where, True, False)
            self.replaces_default = not self._is_added
            script = replace(script, is_complete=self.replaces_default)
        self.replaces_default &= "INSERT" not in script.extensions
        self._script = script = prepare.with_options(command, script)
        command = prepare.with_script(command, script)
        if self.replaces_default and prepare.ends_with_plain_data(command, script):
            is_flat = self._choices.choose("script-output-format", "-b binary", True, False)
            command = replace(command, is_flat=is_flat)
        self.undefined = command.undefined
        """The symbols that are roots for --gc-sections. Those in expressions only extract
        members."""
        self.command = replace(command, undefined=(*command.undefined, *wanted_names(script)))
        self._matcher = Matcher(script.outputs, inputs.paths, self._choices)
        self._matches: dict[Member, Match] = {}
        self._candidates: list[Section] = []
        self._spills: dict[Member, list[Match]] = {}
        self._discarded: frozenset[Section] = frozenset()
        self._symbols, self._own_aligns = ScriptSymbols(), dict[Member, int]()
        for name, settings in _OPTIONS_UNDONE.items():
            if (match := self._table_home(name)) and match.output.discards:
                self.command = replace(self.command, **settings)  # type: ignore[arg-type]
        # Rule script.entry. `_start` is the choice of GNU ld's built-in script.
        lacks_entry = self.replaces_default and command.is_program and not command.entry
        if lacks_entry and dialect("script-entry") == "text":
            self.command = replace(self.command, default_entry="start")

    def _table_home(self, name: str) -> Match | None:
        return next((each for each in self._matcher.for_table(name) if each.rule.file == "*"), None)

    def match(self, files: Collected) -> Collected:
        """Finds the rule that takes each section. Returns the objects as `adapt` has changed
        them."""
        if not self._script.outputs:
            return files
        duplicates = files.discarded or discard_duplicate_groups(files.objects, self._dialect)
        candidates = contents(self.command, files.objects, duplicates)
        matches = self._matcher.match_all(candidates)
        self._matcher.apply_constraints(matches)
        self._script = replace(self._script, statements=self._enabled(self._script.statements))
        if self._is_added and any(
            _BUILT_IN_INPUTS.fullmatch(name_of(member)) for member in matches
        ):
            raise Unsupported("SECTIONS without -T, for inputs that the built-in script places")

        changed = dict(changes(matches, Constants(self._script, self._choices, {})))
        if any(section.relocations and not section.is_loaded for section in changed):
            oddity = "relocations in a section that only the script loads"
            self._script.extensions[oddity] = "SECTIONS"
        self._matches = matches
        if not changed:
            return files
        new = {file: changed_object(file, changed) for file in files.objects}
        same = {s: copy for f in new for s, copy in zip(f.sections, new[f].sections, strict=True)}
        self._matches = {
            same[section]: matches[section] for section in candidates if section in matches
        }
        self._own_aligns = {same[s]: s.align for s in changed if s.align != same[s].align}
        return files._replace(
            objects=tuple(new.values()),
            members=tuple(
                each._replace(file=new.get(each.file, each.file)) for each in files.members
            ),
            by_precedence=tuple(new.get(file, file) for file in files.by_precedence),
            discarded=frozenset(same.get(section, section) for section in files.discarded),
        )

    def _stays_apart(self, member: Member) -> bool:
        """Under `-r`, GNU ld matches no rule to a group's member, so that a later link can drop
        it."""
        is_object = self.command.output is Output.RELOCATABLE
        return is_object and self.command.keep_groups and bool(flags_of(member) & SHF.GROUP)

    def _enabled(self, statements: Collection[Statement]) -> list[Statement]:
        return [
            replace(each, statements=(*self._enabled(each.statements),))
            if isinstance(each, Insertion)
            else each
            for each in statements
            if each not in self._matcher.disabled
        ]

    def discard(self, live: dict[Section, ElfFile]) -> None:
        """Rule script.discard. An SHF_LINK_ORDER section is discarded with the one that it
        describes."""
        unwanted = {m for m, match in self._matches.items() if match.output.discards}
        for section, file in live.items():
            is_ordered = section.flags & SHF.LINK_ORDER and section.link < len(file.sections)
            if is_ordered and file.sections[section.link] in unwanted:
                unwanted.add(section)
        self._discarded = frozenset(section for section in live if section in unwanted)
        for section in self._discarded:
            del live[section]
        self._candidates = [*live]

    def lets_linker_define(self, target: ResolvedSymbol, arch: Arch) -> bool:
        """Whether the linker defines the symbol. GNU ld defines `_end` and its like only in its
        built-in script, which `-T` replaces."""
        name = target.name
        if not (self.replaces_default and is_from_built_in_script(name)):
            return True
        if name == arch.global_pointer and target.weak_reference:
            # Any value is right, including zero from a linker that leaves it undefined.
            return True
        is_assigned = any(each.name == name for each in self._script.assignments)
        is_end = self._script.is_complete and name.lstrip("_") in _END_NAMES
        choice = "script-end-names" if is_end else "script-array-names"
        return is_assigned or self._choices.choose(choice, name, False, True)

    def define(
        self, symbols: dict[str, ResolvedSymbol], libraries: Collection[Library]
    ) -> dict[str, ResolvedSymbol]:
        archives = (file for file, _ in self._inputs.found if isinstance(file, InputArchive))
        offered = {name for archive in archives for name, _ in archive.index}
        defined, self._symbols = define_symbols(
            self._script, symbols, libraries, offered, self._choices
        )
        return defined

    def roots(self) -> list[Section | ResolvedSymbol]:
        """Rule script.keep."""
        kept = (member for member, match in self._matches.items() if match.rule.keeps)
        return [*self._symbols.roots, *(each for each in kept if isinstance(each, Section))]

    def lost_roots(self) -> set[Section]:
        """The constructors that are not roots. GNU ld keeps them only because its built-in script
        does."""
        found = set(filter(is_constructor, self._candidates)).difference(self.roots())
        found = {section for section in found if section.size and self.replaces_default}
        return self._choices.choose("script-gc-constructors", "--gc-sections", found, set())

    def arrange(self, plan: Plan) -> Plan:
        """Adds the placement of each section to the plan, once it is known which are live."""
        script, commons = self._script, self._commons(plan)
        placeable: list[Member] = [*self._candidates, *commons]
        matches = self._matches | self._matcher.match_all(commons)
        matches = {
            m: matches[m] for m in placeable if m in matches and not matches[m].output.discards
        }
        live = (m for m in matches if (m in plan.live or m in commons) and not self._stays_apart(m))
        homes = {member: matches[member].output for member in live}
        self._spills = dict(self._find_spills(matches))
        needed = needed_tables(plan)
        possible = possible_tables(plan, needed)
        tables = {name: match for name in possible if (match := self._table_home(name))}

        unmapped = {
            output
            for output in script.outputs
            if output.kind in ("noload", "unallocated") or output.type == SHT.NOBITS
        }
        lost = [
            n for n in needed if n in tables and (tables[n][0].discards or tables[n][0] in unmapped)
        ]
        orphans = [member for member in placeable if member not in matches]
        orphans += (c for c in self._all_commons(plan) if c not in commons)
        joiners = _joiners(script, orphans)
        waits = (plan.symbols[name].definition.kind is Kind.LINKER for name in self._symbols.final)
        has_work = script.has_sections or any(waits)
        has_work |= not all(isinstance(each, Assignment) for each in script.statements)
        arranged = ScriptPlan(
            source=script,
            is_present=True,
            lays_out=has_work and not script.obstacles,
            replaces_default=self.replaces_default,
            symbols=self._symbols,
            contents=dict(self._contents(plan, matches, homes, possible)),
            homes=homes,
            spills={m: self._spill_aligns(m, own) for m, own in self._spills.items()},
            orphans=tuple(orphans),
            joiners=joiners,
            tables=tables,
            orphan_tables=tuple(n for n in possible if n not in tables and n not in UNLOADED),
            lost_tables=tuple(lost),
            discarded=self._discarded,
            unmapped=frozenset(m for m in homes if homes[m] in unmapped and not _is_tbss(m)),
            unmapped_outputs=frozenset(output.name for output in unmapped),
            segments=_segments_of(script),
            other_aligns=dict(
                self._other_aligns(homes | {m: o for o in joiners for m in joiners[o]})
            ),
            own_aligns=self._own_aligns,
            choices=self._choices.made,
        )
        plan = replace(plan, script=arranged)
        self._note_choices(plan)
        return replace(plan, unknowns=tuple(find_unknowns(plan)))

    def check(self, plan: Plan, uses: Uses | None) -> tuple[list[LinkError | Unknown], int]:
        """The errors, and an upper bound on all addresses and on the values of the script's
        symbols."""
        errors, end = check_layout(plan)
        return [*errors, *(check_uses(plan, uses) if uses is not None else ())], end

    def _find_spills(self, matches: Mapping[Member, Match]) -> Iterator[tuple[Member, list[Match]]]:
        """A section may spill from a full region to another place of its class, or under
        `--enable-non-contiguous-regions` to any later rule that matches it."""
        is_any = self.command.non_contiguous_regions
        if not (is_any or "CLASS" in self._script.extensions):
            return
        places = {
            member: [
                m for m in self._matcher.every(member) if is_any or m.rule.rank == first.rule.rank
            ]
            for member, first in matches.items()
        }
        # The mergeable sections of an output section become one, and so spill together.
        mergeable = [m for m in matches if isinstance(m, Section) and is_mergeable(m)]
        shared: defaultdict[OutputRule, dict[InputRule, Match]] = defaultdict(dict)
        for section in mergeable:
            home = matches[section].output
            shared[home] |= {m.rule: m for m in places[section] if m.output is not home}
        for section in mergeable:
            others = shared[matches[section].output].values()
            places[section] = [matches[section], *others]
        for member, own in places.items():
            first = matches[member]
            if any(match.output is not first.output for match in own):
                # The plan has one alignment for a section, which must hold wherever it goes.
                is_odd = min(self._spill_aligns(member, own).values()) < member.align
                is_odd |= is_rewritten(member) and member not in mergeable
                if is_odd or any(match.output.discards for match in own):
                    raise Unsupported(f"a spill from {first.rule.where} that changes a section")
                yield member, own

    def _spill_aligns(self, member: Member, matches: list[Match]) -> dict[OutputRule, int]:
        """The alignment that a section has in each output section to which it may spill."""
        known, aligns = Constants(self._script, self._choices, {}), {}
        for output in (match.output for match in matches):
            if output.subalign is None:
                aligns[output] = self._own_aligns.get(member, member.align)
            elif isinstance(align := known.number(output.subalign), int):
                aligns[output] = max(align, 1)
            else:
                raise Unsupported(f"{output.where} has a SUBALIGN that is not a constant")
        return aligns

    def _other_aligns(self, homes: Mapping[Member, OutputRule]) -> Iterator[tuple[Member, int]]:
        known = Constants(self._script, self._choices, {})
        for member, home in homes.items():
            if home.subalign is not None and member not in self._matches:
                yield member, low(known.number(home.subalign))
            elif member.file in self._inputs.blobs and home.subalign is None:
                yield member, _BLOB_ALIGN

    def _all_commons(self, plan: Plan) -> list[Member]:
        if self.command.output is Output.RELOCATABLE and not self.command.define_common:
            return []
        return [t.definition for t in plan.symbols.values() if t.definition.kind is Kind.COMMON]

    def _commons(self, plan: Plan) -> dict[Member, None]:
        """The symbols that the pattern `COMMON` matches. Linkers differ on x86-64's large ones."""
        large = set()
        if (plan.inputs.symbols.shndx == SHN.X86_64_LCOMMON.value).any():
            symbols = (s for file in plan.objects for s in file.symbols)
            large = {
                plan.symbols[s.name].definition for s in symbols if s.shndx == SHN.X86_64_LCOMMON
            }
        return dict.fromkeys(each for each in self._all_commons(plan) if each not in large)

    def _contents(
        self,
        plan: Plan,
        matches: Mapping[Member, Match],
        live: Collection[Member],
        tables: list[str],
    ) -> Iterator[tuple[InputRule, Contents]]:
        matched: defaultdict[InputRule, dict[Member, SectionPattern]] = defaultdict(dict)
        made = defaultdict(list)
        for member, first in matches.items():
            for match in self._spills.get(member, [first]):
                matched[match.rule].setdefault(member, match.pattern)
        has_commons = any(t.definition.kind is Kind.COMMON for t in plan.symbols.values())
        if has_commons and not self._all_commons(plan):  # Under -r, lld makes room all the same.
            tables = [*tables, "COMMON"]
        for name in tables:
            for match in self._matcher.for_table(name):
                made[match.rule].append(name)
        loose = {member.file.name for member in plan.members if member.symbol}
        loose |= self._script.named_files  # GNU ld reads these as soon as it meets their names.
        loose |= plan.veneer_objects
        is_shuffled = plan.command.icf != "none" or any(
            "call-graph" in word or word.startswith("bp-") for word in plan.command.layout_words
        )
        is_shuffled |= any(s.name == ".llvm.call-graph-profile" for s in plan.inputs.all_sections)
        ranks: dict[Member, int] = dict(listed_ranks(plan).items())
        is_shuffled |= bool(ranks or plan.command.requested("shuffle-sections"))
        order = Order(loose, self._own_aligns, plan.command.sort_section, self._choices)
        for rule in (rule for output in self._script.outputs for rule in output.input_rules):
            ordered, fixed = order.of(rule, matched[rule])
            ordered.sort(key=lambda member: ranks.get(member, inf))
            members = tuple(
                member for member in ordered if member in live and matches[member].rule is rule
            )
            fixed = [] if is_shuffled else fixed
            if plan.command.has("randomize-section-padding"):
                made[rule].append("padding")
            if any(name_of(member).startswith(".ARM.exidx") for member in ordered):
                made[rule].append(".ARM.exidx")  # It gains entries, wherever its inputs go.
            yield rule, Contents(members, (*ordered,), (*fixed,), (*made[rule],))

    def _note_choices(self, plan: Plan) -> None:
        """Records the dialect choices that were made before it was known whether they matter."""
        script, start = plan.script, plan.symbols.get("_start")
        for name in self._inputs.named_by_rules:
            if not name.endswith(".a"):  # Vendors' scripts discard `libc.a(*)`, to no effect.
                self._choices.made.setdefault("script-named-file", name)
        if start and self.replaces_default and plan.command.is_program and not plan.command.entry:
            text = (
                m for o in script.source.outputs if o.name == ".text" for m in script.members(o)
            )
            first = next((member for member in text if member.size), None)
            is_first = first is start.definition.section and not start.definition.value
            if plan.command.gc_sections or not is_first:
                self._choices.made.setdefault("script-entry", "ENTRY")


def _is_tbss(member: Member) -> bool:
    """Whether it is like `.tbss`, which takes no room in the image, so that NOLOAD changes
    nothing."""
    return isinstance(member, Section) and member.type == SHT.NOBITS and member.flags & SHF.TLS != 0


def _joiners(script: Script, orphans: list[Member]) -> dict[OutputRule, tuple[Member, ...]]:
    """The orphans that may join each output section, by name. Some linkers put `.text.f` in
    `.text`."""
    by_name = defaultdict(list)
    for member in (each for each in orphans if each.size or each.align > 1):
        name = name_of(member)
        by_name[{"COMMON": ".bss", ".tcommon": ".tbss"}.get(name, name) + "."].append(member)
    return {
        output: tuple(
            m for name in by_name if name.startswith(f"{output.name}.") for m in by_name[name]
        )
        for output in script.outputs
    }


def _segments_of(script: Script) -> dict[OutputRule, tuple[str, ...]]:
    """Rule script.segments: a section that names none is in those of the section before it."""
    if not script.segments:
        return {}
    segments: dict[OutputRule, tuple[str, ...]] = {}
    last: tuple[str, ...] = ()
    for output in script.outputs:
        last = output.segments or last
        if last:
            segments[output] = last
    return segments
