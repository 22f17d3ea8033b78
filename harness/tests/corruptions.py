"""Every way to spoil one relocated field, stub, GOT slot or dynamic relocation of a right output.

A corruption is left out only where it is known to change no meaning, and each such place says why.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from audited import patched
from linkmodel.arch.code import cpu_of
from linkmodel.arch.read import read_image
from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import DT, SHT
from linkmodel.link.resolve.linker_defined import ifunc_bounds
from linkmodel.link.symbols import Kind
from linkspec.backends.elf.audit.output import audit_output
from reasons import notes_of

FAR = 0x1000000
"""Further than any of the outputs reaches."""

_IDLE = re.compile(r"(c\.)?nop|bti|endbr|lea (e..), \[\2( \+ eiz.*)?\]$")
_SHIFTED_ZERO = re.compile(r"#0, (lsl )?#\d+")
_PAIRS = (Operand.TLS_INDEX_SLOTS, Operand.TLS_MODULE_SLOTS)


class Corruption(NamedTuple):
    what: str
    address: int
    data: bytes
    culprits: frozenset[str]
    """The sites whose meaning it changes. A finding must name one."""
    may_be_unchecked: bool = False
    """It may make an instruction that the audit does not know."""


class Output:
    def __init__(self, plan, data, sections=None):
        """Of a large link, give a sample of the sections. Only their sites are then known."""
        self.plan, self.image = plan, read_image("app", data)
        self.arch, self.cpu, self.word = plan.arch, cpu_of(plan.arch), plan.arch.word_size
        self.audit = audit_output(plan, data)
        assert not self.audit.findings
        self.sites = [
            (f"{section}{site.relocation.offset:+#x}", site, plan.targets[plan.live[section]])
            for section in sections or plan.live
            if section.is_loaded and section.relocations
            for site in self.audit.sites(section)
        ]
        self.patched = {relocation.offset for _, relocation in self._records()}
        self.users, self.callers = defaultdict(set), defaultdict(set)
        for name, site, _ in self.sites:
            self.users[site.place].add(name)
            operand = self.arch.relocations[site.relocation.type].operand
            is_pair = operand in _PAIRS and site.operand is not None
            for address, _, what in (step.partition("  ") for step in site.chain[:-1]):
                if what in ("PLT entry", "thunk"):
                    self.callers[int(address, 16)].add(name)
                elif what.startswith("GOT slot"):
                    for word in range(1 + is_pair):
                        self.users[int(address, 16) + word * self.word].add(name)

    def plus(self, what, address, size, distance, culprits):
        number = int.from_bytes(self.image.read(address, size), "little") + distance
        data = (number % (1 << 8 * size)).to_bytes(size, "little")
        return Corruption(f"{what} {distance:+#x}", address, data, frozenset(culprits))

    def flip(self, what, address, bit, culprits, may_be_unchecked=False):
        address += bit // 8
        data = bytes([self.image.read(address, 1)[0] ^ 1 << bit % 8])
        return Corruption(
            f"bit {bit} of {what}", address, data, frozenset(culprits), may_be_unchecked
        )

    def _meaningful(self):
        """Sites that matter, each with its row and whether a place near its own would do too."""
        named = [targets[site.relocation.symbol] for _, site, targets in self.sites]
        uses = defaultdict(Counter)
        for (_, site, _), target in zip(self.sites, named, strict=True):
            row = self.arch.relocations[site.relocation.type]
            uses[target.definition.section or target][row.immediate and row.width] += 1
        for (name, site, _), target in zip(self.sites, named, strict=True):
            row, definition = self.arch.relocations[site.relocation.type], target.definition
            if site.place in self.patched:
                continue  # The loader writes over it.
            if self._sets_idle_pointer(site):
                continue  # It may point anywhere.
            is_absent = definition.kind is Kind.UNDEFINED and not target.preemptible
            is_call = "call" in (site.instruction or "") or row.operand is Operand.CALL
            if is_absent and (is_call or row.operand.is_thread_local):
                continue  # There is nothing to call, and no variable to reach.
            section = definition.section
            is_zeros = definition.kind is Kind.COMMON or (section and section.type == SHT.NOBITS)
            # The only reference to zeros may take others that are free, and so may a slot of zeros.
            is_loose = is_zeros and max(uses[section or target].values()) == 1
            yield name, site, row, is_loose or (is_absent and "GOT" in site.type)

    def _sets_idle_pointer(self, site):
        """It loads the global pointer, from which no other site counts."""

        def registers(other):
            found = other.instruction and self.cpu.decode(self._code(other.span[0]))
            return (found.destination, found.base) if found else (None, None)

        pointer = self.cpu.global_pointer and self.cpu.global_pointer.register
        if pointer is None or registers(site)[0] != pointer:
            return False
        others = (registers(other) for _, other, _ in self.sites)
        return not any(base == pointer != destination for destination, base in others)

    def fields(self, distances=(1, 8, FAR)):
        """Those that fill whole bytes."""
        for name, site, row, is_loose in self._meaningful():
            is_rewritten = site.operand is None and site.span[1] - site.span[0] > row.size
            if not row.size or row.immediate or not (site.chain or row.is_part):
                continue
            if row.operand is Operand.TLS_MODULE_SLOTS and is_rewritten:
                continue  # The sequence is left with no field.
            is_moved = row.operand is Operand.TLS_INDEX_SLOTS and is_rewritten
            place = site.span[1] - row.size if is_moved else site.place
            for distance in distances:
                if (distance == FAR or not is_loose) and distance >> 8 * row.size == 0:
                    yield self.plus(name, place, row.size, distance, [name])

    def instruction_bits(self):
        """Each bit of each instruction that holds a part of a value, or that may be rewritten."""
        for name, site, row, is_loose in self._meaningful():
            start, end = site.span
            if is_loose or not (row.immediate or end - start != row.size):
                continue
            field = int.from_bytes(row.mask, "little") << 8 * (site.place - start)
            spoilt = [other for other, at, _ in self.sites if start <= at.place < end]
            for bit in range(8 * (end - start)):
                is_field = site.operand is not None and field >> bit & 1
                corruption = self.flip(name, start, bit, spoilt, not is_field)
                if self._reads_differently(corruption, start, end, row.state):
                    yield corruption

    def stub_bits(self):
        """Each bit of each PLT entry and thunk, as far as its jump.

        What comes after the load of a slot that is never lazy changes only scratch registers."""
        for start, callers in self.callers.items():
            end, operations, slot = start, (), self.audit.layout.stub_slot(start)
            last = "Jump" if slot is None or slot in self._lazy_slots() else "Load"
            while last not in repr(operations):
                instruction = self.cpu.decode(self._code(end))
                end, operations = end + instruction.size, instruction.operations
            for bit in range(8 * (end - start)):
                corruption = self.flip(f"the stub at {start:#x}", start, bit, callers, True)
                if self._reads_differently(corruption, start, end):
                    yield corruption

    def _code(self, address):
        return self.image.read(
            address, min(self.cpu.longest, self.image.load_at(address).end - address)
        )

    def _reads_differently(self, corruption, start, end, state=0):
        """By Capstone's account. Some bits are ignored, and one no-op or zero is like another."""
        old, at = self.image.read(start, end - start), corruption.address - start
        texts = (
            self.cpu.disassemble(code, start | state, None).split("; ")
            for code in (old, old[:at] + corruption.data + old[at + 1 :])
        )
        before, after = (
            [_SHIFTED_ZERO.sub("#0", line) for line in lines if not _IDLE.match(line)]
            for lines in texts
        )
        return before != after

    def _lazy_slots(self):
        relocations = () if self.image.binds_now else self.image.plt_relocations
        return {r.offset for r in relocations if r.type == self.arch.dynamic.jump_slot}

    def slots(self, distances=(1, 8)):
        lazy, word = self._lazy_slots(), self.word
        holds_addend = self.arch.implicit_addends.dynamic if self.arch.implicit_addends else {}
        addends = {
            r.offset + holds_addend[r.type]: r for _, r in self._records() if r.type in holds_addend
        }
        for slot in (*self.audit.layout.slots, *self.audit.layout.plt_slots):
            if slot in lazy:
                yield self.plus(f"lazy slot {slot:#x}", slot, word, FAR, self.users[slot])
            elif slot not in self.patched and slot in self.users:  # Or it ends a descriptor.
                for distance in (*distances, FAR):
                    yield self.plus(f"slot {slot:#x}", slot, word, distance, self.users[slot])
        for place, relocation in addends.items():
            for distance in distances if self.users.get(relocation.offset) else ():
                users = self.users[relocation.offset]
                yield self.plus(f"the addend at {place:#x}", place, word, distance, users)

    def dynamic_relocations(self, distances=(1, 8)):
        form, word = self.arch.relocation_format, self.word
        type_size = form.type_bits // 8
        for address, relocation in self._records():
            users = self.users.get(relocation.offset)
            if not users:
                continue  # No site reads what it patches.
            symbol = self.image.symbols[relocation.symbol] if relocation.symbol else None
            target = symbol and self.plan.symbols.get(symbol.name)
            if target and target.is_constant:
                continue  # A program's undefined weak name may as well be zero.
            what = f"{self.arch.relocation_name(relocation.type)} at {relocation.offset:#x}"
            # Without its place, a REL entry cannot even be read.
            far = relocation.offset + FAR
            moved = set() if form.has_addends else {f"{far:#x}", f"{far + word:#x}"}
            yield self.plus(f"the place of {what}", address, word, FAR, users | moved)
            yield Corruption(
                f"the type of {what}", address + word, bytes(type_size), frozenset(users)
            )
            if relocation.symbol:
                other = (1 if relocation.symbol > 1 else 2) - relocation.symbol
                at = address + word + type_size
                yield self.plus(f"the symbol of {what}", at, word - type_size, other, users)
            if form.has_addends and relocation.type != self.arch.dynamic.tls_module:
                for distance in distances:
                    yield self.plus(
                        f"the addend of {what}", address + 2 * word, word, distance, users
                    )

    def _records(self):
        tags, address_of, form = self.image.tags, self.audit.address_of, self.arch.relocation_format
        tables = [(tags.get(form.table_tag), self.image.relocations)]
        tables.append((tags.get(DT.JMPREL), self.image.plt_relocations))
        first, last = ifunc_bounds(self.arch)
        if not tags and (start := address_of(first)):
            tables.append((start, self.image.relocations_at(start, address_of(last) - start)))
        for start, relocations in tables:
            yield from ((start + n * form.record.size, r) for n, r in enumerate(relocations))

    def misjudged(self, corruption):
        """None if the audit finds the corruption and blames a site that it spoils."""
        data = patched(self.image, corruption.address, corruption.data)
        result = audit_output(self.plan, data)
        findings, is_doubted = result.findings, result.checked < self.audit.checked
        if corruption.may_be_unchecked and (
            findings or is_doubted or notes_of(result) != notes_of(self.audit)
        ):
            return None
        lines = [line + " " for f in findings for line in (f.message, *f.details)]
        words = (culprit + end for culprit in corruption.culprits for end in " ,")
        if len(findings) <= 3 and any(word in line for word in words for line in lines):
            return None
        return f"{corruption.what}: {[(f.rule, f.message) for f in findings]}"
