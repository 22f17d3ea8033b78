"""Checks that each relocation will refer to the right target once dyld has run."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from linkmodel.link.symbols import Kind
from linkmodel.macho.abi import Ordinal
from linkmodel.macho.atoms import Atom, Location, Reference, Use
from linkmodel.macho.cpus.code import Unpaired
from linkmodel.macho.opcodes import Fixup
from linkmodel.macho.resolve import Definition, ResolvedSymbol
from linkspec.backends.macho.layout import MachOLayout, Route
from linkspec.backends.macho.pointers import PointerValue, WrongTarget
from linkspec.recover.pieces import fits
from linkspec.results import Finding

_WORDS = 1 << 64


class MachOSite(NamedTuple):
    atom: Atom
    reference: Reference
    place: int
    chain: str


class _Unchecked(Exception):
    """Why a relocation cannot be judged."""


@dataclass
class MachOSites:
    layout: MachOLayout
    findings: list[Finding] = field(default_factory=list)
    checked: int = 0
    unchecked: Counter[str] = field(default_factory=Counter)
    sites: list[MachOSite] = field(default_factory=list)
    slots: set[int] = field(default_factory=set)
    """The pointers that code reads or jumps through."""
    misresolved: set[Atom] = field(default_factory=set)
    """The winning definitions whose references reach a losing definition instead."""

    def check_atom(self, atom: Atom, address: int) -> None:
        for reference in atom.references:
            try:
                path = self.layout.follow(atom, address, reference)
                if path.slot:
                    self.slots.add(path.slot)
                place = address + reference.offset
                self.sites.append(MachOSite(atom, reference, place, self._describe(path)))
                self._judge(reference, path)
            except Unpaired:
                self.unchecked["half of an address, with no other half in its function"] += 1
            except _Unchecked as why:
                self.unchecked[str(why)] += 1
            except WrongTarget as wrong:
                self._blame(atom, reference, wrong)
            else:
                self.checked += 1

    def check_initialiser(self, atom: Atom, reference: Reference, held: PointerValue) -> None:
        try:
            self._judge(reference, Route(held), is_initialiser=True)
        except _Unchecked as why:
            self.unchecked[str(why)] += 1
        except WrongTarget as wrong:
            self._blame(atom, reference, WrongTarget(str(wrong), "macho.initialisers"))
        else:
            self.checked += 1

    def _blame(self, atom: Atom, reference: Reference, wrong: WrongTarget) -> None:
        self.checked += 1
        where = f"{atom.file}:{atom.section.name}+{atom.start + reference.offset:#x}"
        details = (f"reaches  {wrong}", f"should   {self._describe_target(reference)}")
        message = f"{where}  {reference.label}  ({reference.type})"
        self.findings.append(Finding(wrong.rule, message, details))

    def _judge(self, reference: Reference, path: Route, is_initialiser: bool = False) -> None:
        plan, held, name = self.layout.plan, path.held, reference.target
        target = plan.symbols[name] if isinstance(name, str) else None
        if reference.use is Use.DIFFERENCE:
            return self._judge_difference(reference, held.value)
        addend = 0 if reference.use is Use.GOT else reference.addend
        if target and target.kind in (Kind.SHARED, Kind.UNDEFINED):
            return self._judge_import(target, addend, path)
        # dyld cannot change a displacement, so the compiler uses one only for a target that is
        # never interposed.
        is_open = reference.use is not Use.ADDRESS and not is_initialiser
        if target and is_open and plan.is_interposable(target):
            is_coalesced = target.is_weak and _binds(held.bind, target, addend, Ordinal.WEAK_LOOKUP)
            if is_coalesced or _binds(held.bind, target, addend, Ordinal.FLAT_LOOKUP):
                return None
            if not target.is_weak:
                raise WrongTarget(self._describe(path), "macho.flat-namespace")
        may_coalesce = bool(target and target.is_weak and target.name in self.layout.image.exports)
        if target and may_coalesce and _binds(held.bind, target, addend, Ordinal.WEAK_LOOKUP):
            return None
        self._judge_own(reference, addend, path, target)
        must_coalesce = is_open and may_coalesce and plan.exports.get(str(name))
        coalesces = target and _binds(held.weak_bind, target, addend, Ordinal.WEAK_LOOKUP)
        if (held.weak_bind or must_coalesce) and not coalesces:
            raise WrongTarget(self._describe(path), "macho.weak-coalescing")
        return None

    def _judge_own(
        self, reference: Reference, addend: int, path: Route, target: ResolvedSymbol | None
    ) -> None:
        layout, held = self.layout, path.held
        location, should = (
            layout.plan.location_of(reference.target),
            layout.address_of(reference.target),
        )
        if held.bind:
            raise WrongTarget(self._describe(path), target.rule if target else "relocation.value")
        is_right = should is not None and (should + addend - held.value) % _WORDS == 0
        if target and not is_right and (loser := self._loser_at(target, held.value - addend)):
            if location and location.atom:
                self.misresolved.add(location.atom)
            name = f"{target.name}{addend:+#x}" if addend else target.name
            raise WrongTarget(f"{held.value:#x}  {name} in {loser.file}", target.rule)
        if should is None:
            raise _Unchecked("its target was not found")
        if not is_right:
            raise WrongTarget(self._describe(path))
        is_absolute = location is not None and location.atom is None
        if held.moves == is_absolute and not layout.pointers.is_fixed:
            if is_absolute:
                raise WrongTarget(
                    f"{self._describe(path)} plus the slide", "relocation.absolute-stays"
                )
            raise WrongTarget(f"{self._describe(path)}, as it is not rebased", "macho.rebase")

    def _judge_import(self, target: ResolvedSymbol, addend: int, path: Route) -> None:
        plan, (_, _, bind, weak_bind) = self.layout.plan, path.held
        if bind is None or (bind.name, bind.addend) != (target.name, addend):
            raise WrongTarget(self._describe(path), "macho.bind")
        is_coalesced = bind.ordinal == Ordinal.WEAK_LOOKUP
        library = self.layout.pointers.library_of(bind.ordinal)
        if not is_coalesced and library != self._home(target):
            raise WrongTarget(self._describe(path), "macho.two-level-namespace")
        is_stray = weak_bind and not _binds(weak_bind, target, addend, Ordinal.WEAK_LOOKUP)
        if is_stray or (is_coalesced or bool(weak_bind)) != target.is_weak:
            raise WrongTarget(self._describe(path), "macho.weak-coalescing")
        if bind.weak_import != plan.is_weak_import(target):
            raise WrongTarget(self._describe(path), "macho.weak-import")

    def _judge_difference(self, reference: Reference, value: int) -> None:
        assert reference.minus is not None
        layout, ends = self.layout, (reference.target, reference.minus)
        target, minus = map(layout.address_of, ends)
        if target is None or minus is None:
            raise _Unchecked("an end of a difference was not found")
        if (target - minus + reference.addend - value) % (1 << 8 * reference.size):
            locations = filter(None, map(layout.plan.location_of, ends))
            if any(location.atom in layout.recovery.guessed for location in locations):
                raise _Unchecked("an end of a difference could be in several places")
            raise WrongTarget(f"the distance {value:#x}")

    def _loser_at(self, target: ResolvedSymbol, address: int) -> Definition | None:
        for loser in target.definitions[1:]:
            atom, offset = loser.location
            if atom and fits(atom, address - offset, self.layout.regions):
                return loser
        return None

    def _home(self, target: ResolvedSymbol) -> str:
        is_flat = self.layout.plan.command.is_flat
        return target.library.install_name if target.library and not is_flat else "flat"

    def _describe_target(self, reference: Reference) -> str:
        """Describes the right target, for a finding."""
        layout, name = self.layout, reference.target
        addend = 0 if reference.use is Use.GOT else reference.addend
        plus = f"{addend:+#x}" if addend else ""
        address = layout.address_of(name)
        at = "" if address is None else f"{address + addend:#x}  "
        if reference.minus is not None:
            minus = layout.address_of(reference.minus) or 0
            return f"the distance {(address or 0) - minus + reference.addend:#x}"
        if isinstance(name, Location):
            return f"{at}{name.atom or 'an absolute value'}{plus}"
        target = layout.plan.symbols[name]
        if target.kind not in (Kind.SHARED, Kind.UNDEFINED):
            is_coalesced = target.is_weak and layout.plan.exports.get(name)
            how = ", unless dyld finds another" if is_coalesced else ""
            how += ", by a flat look-up" if layout.plan.is_interposable(target) else ""
            return f"{at}{name}{plus} in {target.origin}{how}"
        how = ", a weak import" if layout.plan.is_weak_import(target) else ""
        how += ", coalesced" if target.is_weak else ""
        return f"{name}{plus} from {self._home(target)}{how}"

    def _describe(self, path: Route) -> str:
        """Describes the target that is reached, with the stub and the slot on the way."""
        value, moves, bind, weak_bind = path.held
        steps = [f"{what} {at:#x}" for what, at in (("stub", path.stub), ("slot", path.slot)) if at]
        if bind:
            plus = f"{bind.addend:+#x}" if bind.addend else ""
            library = self.layout.pointers.library_of(bind.ordinal)
            how = ", lazily" if bind.kind == "lazy-bind" else ""
            how += ", a weak import" if bind.weak_import else ""
            steps.append(f"{bind.name}{plus} from {library}{how}")
        elif moves and (atom := self.layout.recovery.piece_at(value)):
            offset = value - self.layout.places[atom]
            steps.append(f"{value:#x}  {f'{offset:#x} into ' if offset else ''}{atom}")
        else:
            steps.append(f"{value:#x}" if moves else f"the constant {value:#x}")
        return " -> ".join(steps) + (f", coalesced as {weak_bind.name}" if weak_bind else "")


def _binds(fixup: Fixup | None, target: ResolvedSymbol, addend: int, ordinal: int) -> bool:
    wanted = target.name, addend, ordinal
    return fixup is not None and (fixup.name, fixup.addend, fixup.ordinal) == wanted
