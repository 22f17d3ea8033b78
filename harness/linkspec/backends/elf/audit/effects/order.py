"""Checks the options that choose an input section's output section, or its order within that."""

import math
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import groupby, pairwise

import numpy as np

from linkmodel.formats.elf.abi import ARRAY_TYPES, SHF, STB
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.section_order import family_of, listed_ranks, shuffles_of
from linkspec.backends.elf.audit.effects.request import Request
from linkspec.backends.elf.audit.hints import Hints
from linkspec.backends.elf.audit.layout.recover import Recovery
from linkspec.backends.elf.audit.tally import Fault, Faults

_HAVE_THEIR_OWN_ORDER = (".init", ".fini", ".preinit", ".ctors", ".dtors")
_IN_BUILT_IN_SCRIPT = (
    *(".gnu", ".note", ".interp", ".got", ".plt", ".iplt", ".igot", ".stub", ".jcr", ".eh_frame"),
    *(".data1", ".rodata1", ".sdata2", ".sbss2", ".exception_ranges", ".glue_7", ".tm_clone_table"),
)
_NEVER_IN_ORDER_BY_CHANCE = 14


def addresses_of(recovery: Recovery) -> dict[Section, int]:
    """Map the non-empty sections whose places are certain to their addresses, lowest first."""
    numbers, starts, _ = recovery.certain_sections
    sections = recovery.plan.inputs.listed(numbers)
    placed = zip(sections, starts.view(np.uint64).tolist(), strict=True)
    return dict(sorted((each for each in placed if each[0].size), key=lambda each: each[1]))


def _by_host(recovery: Recovery, addresses: dict[Section, int]) -> dict[Section, list[Section]]:
    """Map each output section that options may reorder to its input sections, in address order."""
    found = {}
    for host in Hints(recovery.memory.image).sections:
        has_own_order = host.type in ARRAY_TYPES or host.name.startswith(_HAVE_THEIR_OWN_ORDER)
        if host.is_loaded and not (has_own_order or host.flags & SHF.LINK_ORDER):
            inside = (s for s, at in addresses.items() if 0 <= at - host.address < host.size)
            found[host] = [s for s in inside if not (s.flags ^ host.flags) & SHF.TLS]
    return found


def _by_rule(
    recovery: Recovery, addresses: dict[Section, int]
) -> Iterator[tuple[Section, list[Section]]]:
    """Yield the groups within which sections may be reordered, each with its output section.

    Under a script, a section moves only among those that the same input rule matches."""
    rules = recovery.plan.script.rules_by_member()
    for host, sections in _by_host(recovery, addresses).items():
        yield from ((host, list(run)) for _, run in groupby(sections, rules.get))


def check_listed_order(request: Request, recovery: Recovery) -> Faults:
    """Check `--symbol-ordering-file`.

    Sections with equal bytes may have been placed by a guess. If the order holds under that guess,
    or with the sections where `.symtab` puts them, a correct linker could have written this output.
    If it does not, the option is unchecked."""
    solver, ranks, certain = recovery.solver, listed_ranks(recovery.plan), addresses_of(recovery)
    pieces = {s: p for s, p in recovery.inventory.sections.items() if s.size}
    guessed = {
        s: solver.places[p] for s, p in pieces.items() if p in solver.places and s not in certain
    }
    every = dict(sorted((certain | guessed).items(), key=lambda each: each[1]))
    unplaced = [s for s in ranks if s in pieces and s not in every]
    if unplaced or (guessed and any(_out_of_order(recovery, every, ranks))):
        every = by_symbol_table(recovery, every)
    if not _by_host(recovery, {}) or any(s not in every for s in unplaced):
        yield request.unchecked("the places of the listed sections are not all known")
    if wrong := list(_out_of_order(recovery, certain, ranks)):
        yield from (request.ignored(f"{first} comes before {second}") for first, second in wrong)
    elif len(every) > len(certain) and any(_out_of_order(recovery, every, ranks)):
        yield request.unchecked("some listed sections could lie in several places")


def by_symbol_table(recovery: Recovery, addresses: dict[Section, int]) -> dict[Section, int]:
    """Move each section whose place is uncertain to where `.symtab` has one of its symbols.

    The section's bytes and all references must agree with that. If any two sections would then
    overlap, the addresses are returned unchanged."""
    solver, named = recovery.solver, {}
    for name, section, offset in _labels(recovery.plan):
        piece = recovery.inventory.sections.get(section)
        if not (piece and piece.size) or piece.relaxable or solver.is_certain(piece):
            continue
        if len(listed := recovery.hints.symbols(name)) != 1:
            continue
        at = listed[0].value - offset
        is_possible = not at % piece.align and solver.votes.get(piece, {}).keys() <= {at}
        is_possible = is_possible and solver.fits(piece, at) and solver.is_free(piece, at)
        if is_possible and solver.is_permitted(piece, at) and solver.holds_at(piece, at):
            named[section] = at
    moved = dict(sorted((addresses | named).items(), key=lambda each: each[1]))
    for first, second in pairwise(moved):
        if (first in named or second in named) and moved[first] + first.size > moved[second]:
            return addresses
    return moved


def _labels(plan: Plan) -> Iterator[tuple[str, Section, int]]:
    """Yield the name, section and offset of each local symbol and each winning definition."""
    for file in plan.objects:
        for symbol in file.symbols:
            if symbol.name and symbol.bind == STB.LOCAL and (section := file.section_of(symbol)):
                yield symbol.name, section, symbol.value
    for target in plan.symbols.values():
        if target.definition.section:
            yield target.name, target.definition.section, target.definition.value


def _out_of_order(
    recovery: Recovery, addresses: dict[Section, int], ranks: dict[Section, int]
) -> Iterator[tuple[Section, Section]]:
    # Where calls have a short reach, lld may put the listed code in the middle of the rest.
    has_thunks = recovery.plan.arch.has_thunks
    for host, sections in _by_rule(recovery, addresses):
        best: dict[int, tuple[float, Section]] = {}  # Folded sections share their best rank.
        for section in sections:
            address, rank = addresses[section], ranks.get(section, math.inf)
            if address not in best or rank < best[address][0]:
                best[address] = rank, section
        may_be_central = host.is_code and has_thunks
        ranked = [each for each in best.values() if each[1] in ranks or not may_be_central]
        yield from ((first, second) for (a, first), (b, second) in pairwise(ranked) if a > b)


def check_shuffled(request: Request, recovery: Recovery) -> Faults:
    """Check `--shuffle-sections`. A seed of -1 reverses the sections.

    Any other seed allows any order, so the only fault is that many sections are still in order."""
    plan, addresses = recovery.plan, addresses_of(recovery)
    listed, number_of = listed_ranks(plan), plan.inputs.number_of
    unlisted = {section: at for section, at in addresses.items() if section not in listed}
    if not _by_host(recovery, {}):
        yield request.unchecked("there are no section headers")
    for host, sections in _by_rule(recovery, unlisted):
        alike: dict[tuple[str, ...], list[Section]] = defaultdict(list)
        for section in sections:
            alike[shuffles_of(plan, section)].append(section)
        for values, own in alike.items():
            pairs = [(a, b) for a, b in pairwise(own) if addresses[a] != addresses[b]]
            kept = [(a, b) for a, b in pairs if number_of[a] < number_of[b]]
            if not all(value.endswith("=-1") for value in values):
                if len(kept) == len(pairs) >= _NEVER_IN_ORDER_BY_CHANCE:
                    yield request.ignored(f"the sections of {host.name} are still in order")
            elif len(values) % 2:
                # The order of files is the linker's choice, but not that of one file's sections.
                for first, second in (pair for pair in kept if pair[0].file == pair[1].file):
                    yield request.ignored(f"{first} still comes before {second}")


def check_unfolded(request: Request, recovery: Recovery) -> Faults:
    addresses = addresses_of(recovery)
    for target in filter(None, map(recovery.plan.symbols.get, request.values)):
        own = target.definition.section
        if own is None or own not in recovery.plan.live or recovery.plan.command.icf == "none":
            continue
        if own not in addresses:
            yield request.unchecked(f"the place of {own} is not known")
        elif twins := [s for s, at in addresses.items() if at == addresses[own] and s is not own]:
            message = f"{target.name} is folded with {twins[0]}, despite --keep-unique"
            yield Fault("icf.folds-equals", "unique", message)


def check_kept_apart(request: Request, recovery: Recovery) -> Faults:
    """Check what all linkers agree that `--unique` means.

    A section that matches a pattern joins no section of another name. Without a pattern, each
    orphan section gets an output section of its own."""
    hosts = _by_host(recovery, addresses_of(recovery))
    if not hosts or recovery.plan.command.icf != "none":
        yield request.unchecked("it is not known which output sections hold the inputs")
        return
    for host, sections in hosts.items():
        for section in (each for each in sections if each not in recovery.plan.script.homes):
            if any(fnmatchcase(section.name, pattern) for pattern in request.values):
                is_joined = host.name != section.name
            else:
                is_usual = family_of(section.name) or section.name.startswith(_IN_BUILT_IN_SCRIPT)
                is_joined = "" in request.values and not is_usual and len(sections) > 1
            if is_joined:
                yield request.ignored(f"{section} has joined others in {host.name}")


def check_merged_by_family(request: Request, plan: Plan, output: ElfFile) -> Faults:
    """Check that `--relocatable-merge-sections` puts `.text.f` into `.text`, and likewise for data.

    Linkers differ on the other families of names, and on mergeable sections."""
    if plan.command.output is not Output.RELOCATABLE:
        return
    for section in output.sections:
        family = family_of(section.name)
        is_plain = family in (".text", ".rodata", ".data", ".bss") and not section.flags & SHF.MERGE
        if is_plain and section.name not in (family, ".bss.rel.ro"):
            yield request.ignored(f"{section.name} has not joined {family}")


def check_dropped(request: Request, plan: Plan, output: ElfFile) -> Faults:
    for name in sorted(plan.command.dropped_names & {section.name for section in output.sections}):
        if any(section.name == name for section in plan.inputs.all_sections):
            yield Request(request.name, [name]).ignored(f"the output has {name}")
