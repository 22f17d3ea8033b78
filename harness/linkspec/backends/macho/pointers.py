"""Working out what a pointer in an image will hold once dyld has applied its fixups."""

from collections import defaultdict
from typing import NamedTuple

from linkmodel.macho.abi import MH, MH_FLAG, VM_PROT, WORD, Ordinal
from linkmodel.macho.cpus import CODE
from linkmodel.macho.image import Image
from linkmodel.macho.opcodes import Fixup

BINDER = "dyld_stub_binder"
LAZY_RULE = "macho.lazy-pointer"


class WrongTarget(Exception):
    """A reference leads to something wrong. The message is a phrase that says to what."""

    def __init__(self, reaches: str, rule: str = "relocation.value") -> None:
        super().__init__(reaches)
        self.rule = rule


class PointerValue(NamedTuple):
    value: int = 0
    moves: bool = False
    """The value is an address in the image, to which dyld adds the slide."""
    bind: Fixup | None = None
    """The bind or lazy bind that replaces `value`, if there is one."""
    weak_bind: Fixup | None = None


class Pointers:
    def __init__(self, image: Image) -> None:
        self.image, self._code = image, CODE[image.file.cpu]
        self.is_fixed = image.file.type == MH.EXECUTE and not image.file.flags & MH_FLAG.PIE
        self.fixups: defaultdict[int, list[Fixup]] = defaultdict(list)
        for fixup in (*image.fixups, *image.lazy_binds):
            self.fixups[fixup.address].append(fixup)

    def held(self, slot: int, is_jumped_through: bool = False) -> PointerValue:
        """The pointer at `slot`. It may be lazy only if a stub jumps through it. Raises
        WrongTarget."""
        if not self.image.segment_at(slot, WORD):
            raise WrongTarget(f"the word at {slot:#x}, which is not mapped")
        own = {fixup.kind: fixup for fixup in self.fixups.get(slot, ())}
        rebase, lazy = own.get("rebase"), own.get("lazy-bind")
        value = rebase.addend if rebase else self.image.number(slot, WORD)
        held = PointerValue(value, bool(rebase), own.get("bind"), own.get("weak-bind"))
        if lazy is None:
            return held
        if held.bind or not is_jumped_through:
            reaches = f"the lazy pointer for {lazy.name}, which is for stubs alone"
            raise WrongTarget(reaches, LAZY_RULE)
        if why := self._unbindable(held, lazy):
            raise WrongTarget(f"the lazy pointer for {lazy.name} at {slot:#x}, {why}", LAZY_RULE)
        return held._replace(bind=lazy)

    def _unbindable(self, held: PointerValue, lazy: Fixup) -> str | None:
        """Why a call through this lazy pointer would not reach dyld's binder with the right
        entry."""
        image = self.image
        if not held.moves and not self.is_fixed:
            return "which is not rebased"
        helper = self._code.helper(image, held.value)
        if helper is None or not self.allows(held.value, VM_PROT.EXECUTE):
            return f"which holds {held.value:#x}, where no stub helper is"
        if image.lazy_bind_at(helper.offset) != lazy:
            return f"whose helper names another entry ({helper.offset}) of the lazy bind table"
        if not image.segment_at(helper.cookie):
            return "whose helper does not tell dyld which image it is in"
        binder = self.held(helper.binder_slot).bind
        if binder is None or (binder.name, binder.addend) != (BINDER, 0):
            return f"whose helper does not jump to {BINDER}"
        return None if self.allows(lazy.address, VM_PROT.WRITE) else "which is read-only"

    def allows(self, address: int, protection: int) -> bool:
        segment = self.image.segment_at(address)
        return bool(segment and segment.final_protection & protection)

    def library_of(self, ordinal: int) -> str:
        """The install name that an ordinal stands for, or the kind of look-up if it is a special
        one."""
        if 0 < ordinal <= len(self.image.libraries):
            return self.image.libraries[ordinal - 1].install_name
        special = {Ordinal.FLAT_LOOKUP: "flat", Ordinal.WEAK_LOOKUP: "weak", Ordinal.SELF: "self"}
        return next((word for n, word in special.items() if n == ordinal), f"library {ordinal}")
