"""Which files take part in a link, by the strategy that the dialect selects.

The strategies agree on most names, and each question costs a probe of the linker. So none is
chosen in advance. Where two disagree about a member, the choice that describes that disagreement
is asked, and its answer says which to follow:

    choice                    left to right   lazy symbols   whole command line
    archive-search            earlier         all            all
    archive-vs-later-object   member          member         object
    archive-vs-later-library  library         library        member
    member-vs-earlier-member  taken           taken          earlier
    weak-offer                first           first          strong

A linker that gives the answers of one column gets that strategy throughout. A linker that mixes
them gets each strategy for the disagreements on which it sides with it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from linkmodel.formats.elf.abi import STB
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.link.errors import LinkError, Unknown
from linkmodel.link.inputs.archive import LazyMember
from linkmodel.link.inputs.library import Library, Mention
from linkmodel.link.inputs.search import Found
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Member
from linkmodel.link.resolve.extraction.left_to_right import LeftToRight
from linkmodel.link.resolve.extraction.table import Definer, SymbolTable
from linkmodel.link.resolve.extraction.whole_command_line import Tier, WholeCommandLine
from linkmodel.link.variance.dialect import Dialect


class Collected(NamedTuple):
    """The files that take part in a link."""

    objects: tuple[ElfFile, ...]
    members: tuple[Member, ...]
    mentions: tuple[Mention, ...]
    errors: tuple[LinkError | Unknown, ...]
    by_precedence: tuple[ElfFile, ...] = ()
    discarded: frozenset[Section] = frozenset()
    """This and `by_precedence` are set only after LTO, where link order does not break ties."""


def collect(
    command: Command, inputs: Sequence[Found], dialect: Dialect, takes_ir: bool = False
) -> Collected:
    table = SymbolTable(command, inputs, dialect)
    strategy = _ByDialect(table)
    strategy.run()
    if command.wrap:
        strategy.on_references(_want_unused_wrappers(table))
    objects = table.objects
    if not takes_ir and (ir := next((file for file in objects if file.is_ir), None)):
        raise UnsupportedFormat(f"{ir.name} is an LTO object")
    by_position = sorted(objects, key=lambda file: table.position[file.name])
    if by_position != objects and dialect("member-order") == "command-line":
        objects = by_position
    members = tuple(table.extracted.values())
    return Collected(tuple(objects), members, tuple(table.mentions), tuple(table.errors))


def _want_unused_wrappers(table: SymbolTable) -> list[str]:
    """lld extracts the member with `__wrap_f` if any input has `f`, even if nothing uses `f`."""
    keys = []
    for name in table.command.wrap:
        key = f"__wrap_{name}"
        if key not in table.members or key in table.wanted or key in table.defined:
            continue
        if name in table.defined:
            is_present = table.defined[name][0].bind != STB.WEAK
        else:
            is_present = name in table.members or any(name in x.exports for x in table.libraries)
        if is_present and table.dialect("wrap-takes-wrapper") == "taken":
            table.wanted[key] = "--wrap"
            keys.append(key)
    return keys


class _ByDialect(WholeCommandLine):
    """Follows whichever of the three strategies the dialect selects for each disagreement."""

    _may_look_back = True
    """True until the dialect has said that an archive serves only earlier references."""

    def on_references(self, keys: list[str]) -> None:
        if self._may_look_back:
            super().on_references(keys)

    def lazy_member(self, key: str) -> LazyMember | None:
        member = super().lazy_member(key)
        if member:
            self._may_look_back = self.table.dialect("archive-search") == "all"
        return member if self._may_look_back else None

    def preferred_to(self, key: str, member: LazyMember) -> Iterator[Definer]:
        for present in LeftToRight.preferred_to(self, key, member):
            if not self._displaces(key, member, present):
                yield present
            elif isinstance(present, ElfFile):
                return  # The member overrides objects, so the ranking does not apply.
        for better in WholeCommandLine.preferred_to(self, key, member):
            if self._defers_to(key, member, better):
                yield better

    def _displaces(self, key: str, member: LazyMember, present: Definer) -> bool:
        """Is the member extracted although `present` is in the link, and defines the name?"""
        dialect = self.table.dialect
        if isinstance(present, ElfFile):  # None of the three strategies does this.
            return (
                self.table.defined[key][0].bind == STB.WEAK
                and self.tier(key, member) is Tier.STRONG_IN_MEMBER_OR_LIBRARY
                and dialect("weak-vs-archive") == "member"
            )
        if isinstance(present, Library) and self.table.comes_before(member, present):
            return dialect("archive-vs-later-library") == "member"
        if not self.outranks(key, member, present):
            return False
        better = WholeCommandLine.preferred_to(self, key, member)
        if isinstance(present, LazyMember) and any(isinstance(b, ElfFile) for b in better):
            return False  # An object outranks both members, so no strategy extracts this one.
        if self.tier(key, member) is self.tier(key, present):
            return dialect("member-vs-earlier-member") == "earlier"
        return dialect("weak-offer") == "strong"

    def _defers_to(self, key: str, member: LazyMember, better: Definer) -> bool:
        """Is the member left out for a definition of a better rank that is not in the link?"""
        tier = self.tier(key, member)
        if tier is self.tier(key, better):
            return False  # It stands earlier, so it was tried first and cannot serve the name.
        is_common = tier is Tier.COMMON_IN_MEMBER
        if isinstance(better, ElfFile) or (is_common and isinstance(better, Library)):
            return self.table.dialect("archive-vs-later-object") == "object"
        return self.table.dialect("weak-offer") == "strong"
