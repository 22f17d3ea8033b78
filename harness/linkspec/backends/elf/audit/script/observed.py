"""Where an output has the sections and symbols that a script names.

Inputs lie where the layout was recovered. An output section is known only by its header, and a
symbol that nothing refers to only by `.symtab`, so each is held against the inputs round it.
"""

from collections import defaultdict
from functools import cached_property
from itertools import accumulate

from linkmodel.arch.table import BranchStub
from linkmodel.formats.elf.abi import PF, SHT, STB
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import align_up
from linkmodel.formats.script.syntax import OutputRule
from linkmodel.link.resolve.uses import distinct_uses
from linkmodel.link.script_plan import Member, anchor_of
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.inputs.pieces import Piece, Role
from linkspec.backends.elf.audit.layout.recover import Recovery

_TABLES = (SHT.SYMTAB, SHT.STRTAB)


def _past(dot: int, section: Section) -> int:
    return align_up(dot, section.align) + section.size


class ObservedLayout:
    def __init__(self, recovery: Recovery) -> None:
        self.plan, self.solver, self.inventory = recovery.plan, recovery.solver, recovery.inventory
        self._hints = recovery.hints
        headers = [section for section in self._hints.sections if section.size]
        self.has_headers = any(header.is_loaded for header in headers)
        self._headers = defaultdict(list)
        for header in headers:
            self._headers[header.name].append(header)
        described = {output.name for output in self.plan.script.source.outputs}
        self.described = [h for h in headers if h.is_loaded and h.name in described]
        self.orphans = [h for h in headers if h.name not in described]

    @cached_property
    def may_have_thunks(self) -> bool:
        """Whether the linker may have put thunks among the inputs. It decides that before the
        layout is final, so code that spans half of a branch's range is enough."""
        plan, rows = self.plan, self.plan.arch.relocations.values()
        reaches = [1 << row.width - 1 for row in rows if row.branch_stub is BranchStub.THUNK]
        if not reaches:
            return False
        code = (load for load in self.solver.memory.image.loads if load.flags & PF.X)
        places = [edge for load in code for edge in (load.vaddr, load.end)]
        calls = (u for u in distinct_uses(plan).examples if u.row.branch_stub is BranchStub.THUNK)
        called = (use.target.definition for use in calls)
        places += (definition.value for definition in called if definition.kind is Kind.ABSOLUTE)
        is_spread = max(places, default=0) - min(places, default=0) >= min(reaches) // 2
        return is_spread or any("-fix-" in word for word in plan.command.layout_options)

    def headers(self, output: OutputRule) -> list[Section]:
        return [h for h in self._headers[output.name] if h.is_loaded or output.is_noload]

    def header(self, output: OutputRule) -> Section | None:
        found = self.headers(output)
        return found[0] if len(found) == 1 and found[0].is_loaded else None

    def has_orphan_at(self, dot: int) -> bool:
        """The linker has put a section of its choice here, in memory or at its load address."""
        page = self.plan.arch.page_size
        for orphan in (orphan for orphan in self.orphans if orphan.is_loaded):
            for address in {orphan.address, self.load_address(orphan.address) or orphan.address}:
                if dot <= address <= align_up(dot, orphan.align) or address == align_up(dot, page):
                    return True
        return False

    def has_unloaded_orphan_at(self, dot: int) -> bool:
        """The next section lies as if orphans that are not loaded had moved the counter."""
        unloaded = [o for o in self.orphans if not o.is_loaded and o.type not in _TABLES]
        for first in range(len(unloaded)):
            ends = list(accumulate(unloaded[first:], _past, initial=dot))
            if not self._has_section_at(dot) and any(map(self._has_section_at, ends)):
                return True
        return False

    def _has_section_at(self, dot: int) -> bool:
        return any(header.address == align_up(dot, header.align) for header in self.described)

    def piece(self, member: Member) -> Piece | None:
        """None for what is not loaded in one piece."""
        if isinstance(member, Section):
            return self.inventory.whole(member)
        return self.inventory.commons.get(member)

    def place(self, piece: Piece | None) -> int | None:
        return self.solver.places.get(piece) if piece and piece not in self.solver.guessed else None

    def size(self, piece: Piece, stated: int, address: int | None) -> int | None:
        """What is left of an input's stated size. Only its bytes tell, if it may shrink."""
        if piece.relaxable is None:
            return stated
        is_there = address is not None and self.solver.fits(piece, address)
        return self.solver.size_at(piece, address or 0) if is_there else None

    def scattered(self) -> list[tuple[Piece, OutputRule]]:
        """The merged entries and unwind records that the script places."""
        homes = self.plan.script.homes
        return [
            (piece, homes[piece.section])
            for piece in list(self.solver.places)
            if piece.role in (Role.ENTRY, Role.FRAME) and piece.section and piece.section in homes
        ]

    def load_address(self, address: int) -> int | None:
        load = self.solver.memory.load_at(address)
        return None if load is None else load.paddr + address - load.vaddr

    def values(self, name: str) -> dict[str, int]:
        """The values of a script's symbol, keyed by where each was seen."""
        values = {}
        if (used := self.place(self.inventory.names.get(anchor_of(name)))) is not None:
            values["where it is used"] = used
        has_namesake = any(
            symbol.name == name and symbol.bind == STB.LOCAL
            for file in self.plan.objects
            for symbol in file.symbols
        )
        if not has_namesake:
            for symbol in self._hints.symbols(name):
                values["in .symtab"] = symbol.value
        return values
