"""Every way to spoil one relocated field, GOT slot or dynamic relocation of a right output.

A corruption is left out only where it is known to change no meaning, and each such place says why.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from audited import patched
from linkmodel.arch.x86_64 import R
from linkmodel.formats.abi import DT, SHT
from linkmodel.formats.image import read_image
from linkmodel.formats.records import RELA
from linkmodel.link.symbols import Kind
from linkspec.audit.output import audit_output

FAR = 0x1000000
"""Further than any of the outputs reaches."""


class Corruption(NamedTuple):
    what: str
    address: int
    data: bytes
    culprits: frozenset[str]
    """The sites whose meaning it changes. A finding must name one."""


class Output:
    def __init__(self, plan, data):
        self.plan, self.image = plan, read_image("app", data)
        self.audit = audit_output(plan, data)
        assert not self.audit.findings
        self.sites = [
            (f"{section}{site.relocation.offset:+#x}", site, plan.targets[file])
            for section, file in plan.live.items()
            if section.is_loaded and section.relocations
            for site in self.audit.sites(section)
        ]
        self.patched = {relocation.offset for _, relocation in self._records()}
        self.users = defaultdict(set)
        for name, site, _ in self.sites:
            self.users[site.place].add(name)
            for step in (step for step in site.chain if "GOT slot, with" in step):
                slot = int(step.split()[0], 16)
                is_pair = site.relocation.type in (R.TLSGD, R.TLSLD) and site.operand is not None
                for word in (slot, slot + 8) if is_pair else (slot,):
                    self.users[word].add(name)

    def plus(self, what, address, size, distance, culprits):
        number = int.from_bytes(self.image.read(address, size), "little") + distance
        data = (number % (1 << 8 * size)).to_bytes(size, "little")
        return Corruption(f"{what} {distance:+#x}", address, data, frozenset(culprits))

    def fields(self, distances=(1, 8, FAR)):
        named = [targets[site.relocation.symbol] for _, site, targets in self.sites]
        uses = Counter(target.definition.section or target for target in named)
        for (name, site, _), target in zip(self.sites, named, strict=True):
            kind, definition = site.relocation.type, target.definition
            size, is_rewritten = self.plan.arch.relocations[kind].size, site.operand is None
            if not size or not site.chain or site.place in self.patched:
                continue  # Nothing is stored there, or the loader writes over it.
            if kind == R.TLSLD and is_rewritten:
                continue  # The sequence is left with no field.
            is_absent = definition.kind is Kind.UNDEFINED and not target.preemptible
            is_call = "call" in (site.instruction or "") or kind == R.PLT32
            if is_absent and (is_call or kind in (R.GOTTPOFF, R.TPOFF32)):
                continue  # There is nothing to call, and no variable to reach.
            section = definition.section
            is_zeros = definition.kind is Kind.COMMON or (section and section.type == SHT.NOBITS)
            for distance in distances:
                if distance != FAR and is_zeros and uses[section or target] == 1:
                    continue  # The only reference to zeros may take others, if they are free.
                if distance != FAR and is_absent and "GOT" in site.type:
                    continue  # Any free word of zeros will do for its slot.
                place = site.place + 8 * (kind == R.TLSGD and is_rewritten)
                yield self.plus(name, place, size, distance, [name])

    def slots(self, distances=(1, 8)):
        lazy = set() if self.image.binds_now else {r.offset for r in self.image.plt_relocations}
        jump_slots = {r.offset for r in self.image.plt_relocations if r.type == R.JUMP_SLOT}
        for slot in (*self.audit.layout.slots, *self.audit.layout.plt_slots):
            if slot in lazy & jump_slots:
                yield self.plus(f"lazy slot {slot:#x}", slot, 8, FAR, self.users[slot])
            elif slot not in self.patched and slot in self.users:  # Or it ends a descriptor.
                for distance in (*distances, FAR):
                    yield self.plus(f"slot {slot:#x}", slot, 8, distance, self.users[slot])

    def dynamic_relocations(self, distances=(1, 8)):
        for address, relocation in self._records():
            users = self.users.get(relocation.offset)
            if not users:
                continue  # No site reads what it patches.
            symbol = self.image.symbols[relocation.symbol] if relocation.symbol else None
            target = symbol and self.plan.symbols.get(symbol.name)
            if target and target.is_constant:
                continue  # A program's undefined weak name may as well be zero.
            what = f"{self.plan.arch.relocation_name(relocation.type)} at {relocation.offset:#x}"
            yield self.plus(f"the place of {what}", address, 8, FAR, users)
            yield Corruption(f"the type of {what}", address + 8, bytes(4), frozenset(users))
            if relocation.symbol:
                other = 1 if relocation.symbol > 1 else 2
                yield self.plus(
                    f"the symbol of {what}", address + 12, 4, other - relocation.symbol, users
                )
            if relocation.type != R.DTPMOD64:  # Which takes no addend.
                for distance in distances:
                    yield self.plus(f"the addend of {what}", address + 16, 8, distance, users)

    def _records(self):
        tags, address_of = self.image.tags, self.audit.address_of
        tables = [(tags.get(DT.RELA), self.image.relocations)]
        tables.append((tags.get(DT.JMPREL), self.image.plt_relocations))
        if not tags and (start := address_of("__rela_iplt_start")):
            size = address_of("__rela_iplt_end") - start
            tables.append((start, self.image.relocations_at(start, size)))
        for start, relocations in tables:
            yield from ((start + n * RELA.size, r) for n, r in enumerate(relocations))

    def misjudged(self, corruption):
        """None if the audit finds the corruption and blames a site that it spoils."""
        data = patched(self.image, corruption.address, corruption.data)
        findings = audit_output(self.plan, data).findings
        lines = [line + " " for f in findings for line in (f.message, *f.details)]
        words = (culprit + end for culprit in corruption.culprits for end in " ,")
        if len(findings) <= 3 and any(word in line for word in words for line in lines):
            return None
        return f"{corruption.what}: {[(f.rule, f.message) for f in findings]}"
