"""Does a name call for an archive member?

It does if it is wanted and nothing has defined it: archive.needed-member. All linkers agree on
that much. The rest of this module is the cases on which they part ways, as some go from left to
right and others see the whole command line at once.
"""

from collections.abc import Sequence

from linkmodel.formats.elf.abi import STB, STT
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.link.inputs.archive import InputArchive, LazyMember, answers_to
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.objects import global_symbols
from linkmodel.link.inputs.search import Found
from linkmodel.link.options.command import Command
from linkmodel.link.resolve.rank import Rank, symbol_rank
from linkmodel.link.variance.dialect import Dialect


class MemberExtraction:
    """Who on the command line could define each name, and in what order they stand."""

    def __init__(self, command: Command, inputs: Sequence[Found], dialect: Dialect) -> None:
        self.command, self.dialect = command, dialect
        self.position: dict[str, int] = {}
        self.by_objects: set[str] = set()
        self.strong_in_objects: set[str] = set()
        self.commons: set[str] = set()
        self.by_members: dict[str, list[LazyMember]] = {}
        self.libraries = [file for file, _ in inputs if isinstance(file, Library)]
        self.member_names: set[str] = set()
        for file in dict.fromkeys(found.file for found in inputs):
            for part in file.members if isinstance(file, InputArchive) else [file]:
                self.position.setdefault(part.name, len(self.position))
            if isinstance(file, InputArchive):
                self.member_names.update(member.name for member in file.members)
                for key, member in file.index:
                    self.by_members.setdefault(key, []).append(member)
        for file, options in inputs:
            whole = file.objects if isinstance(file, InputArchive) and options.whole_archive else ()
            self.member_names -= {member.name for member in whole}  # They are like any object.
            for part in [file] if isinstance(file, ElfFile) else (m.file for m in whole):
                self.commons.update(s.name for s in global_symbols(part) if s.is_common)
                definitions = [s for s in global_symbols(part) if s.shndx and not s.is_common]
                self.strong_in_objects.update(s.name for s in definitions if s.bind != STB.WEAK)
                self.by_objects.update(key for s in definitions for key in answers_to(s.name))

    def serves(self, key: str, member: LazyMember, library: Library | None) -> bool:
        """archive.first-wins: for a name that is undefined, unless `library` offers it."""
        if library and self.position[library.name] < self.position[member.name]:
            outbids = library.exports[key].bind == STB.WEAK and _is_strong(member, key)
            if not (outbids and self._prefers_strong()):
                return False
        elif library and self.dialect("archive-vs-later-library") == "library":
            return False
        is_outbid = not _is_strong(member, key) and (
            any(_is_strong(other, key) for other in self.by_members[key])
            or any(key in s.exports and s.exports[key].bind != STB.WEAK for s in self.libraries)
        )
        if is_outbid and self._prefers_strong():
            return False
        is_common = key in member.definitions and member.definitions[key].is_common
        if is_common and (key in self.commons or any(key in s.exports for s in self.libraries)):
            return self.dialect("archive-vs-later-object") == "member"
        return not self._is_left_to_object(key)

    def improves_on(self, key: str, member: LazyMember, held: Symbol, holder: str) -> bool:
        """For a name that the file `holder` has defined already."""
        rank = symbol_rank(held)
        is_held_by_member = holder in self.member_names
        comes_first = is_held_by_member and self.position[member.name] < self.position[holder]
        if (rank is Rank.STRONG and not comes_first) or key not in member.definitions:
            return False
        offer = member.definitions[key]
        if rank is Rank.COMMON:
            if first := self._first_library(key, member):
                is_firm = first.is_initialised(first.exports[key].value)
                if self.dialect("common-vs-library" + "-bss" * (not is_firm)) == "library":
                    return False
            return self._initialises(offer) and not self._is_left_to_object(key)
        if rank is Rank.WEAK and _is_strong(member, key):
            if is_held_by_member:
                is_outbid = key in self.strong_in_objects or self._first_library(key, member)
                return not is_outbid and self._prefers_strong()
            return self.dialect("weak-vs-archive") == "member"
        is_rival = comes_first and symbol_rank(offer) is rank and key not in self.by_objects
        is_rival = is_rival and not self._first_library(key, member)
        return is_rival and self.dialect("member-vs-earlier-member") == "earlier"

    def _prefers_strong(self) -> bool:
        return self.dialect("weak-offer") == "strong"

    def _first_library(self, key: str, member: LazyMember) -> Library | None:
        """An earlier one with a strong offer, so that the member was never in the running."""
        earlier = (s for s in self.libraries if self.position[s.name] < self.position[member.name])
        return next(
            (s for s in earlier if key in s.exports and s.exports[key].bind != STB.WEAK), None
        )

    def _is_left_to_object(self, key: str) -> bool:
        return key in self.by_objects and self.dialect("archive-vs-later-object") == "object"

    def _initialises(self, offer: Symbol) -> bool:
        """archive.common: only a strong variable can be what a COMMON name was waiting for."""
        if symbol_rank(offer) is not Rank.STRONG or offer.type == STT.FUNC:
            return False
        if self.command.fortran_common is not None:
            return self.command.fortran_common
        return self.dialect("common-vs-archive") == "member"


def _is_strong(member: LazyMember, key: str) -> bool:
    return key in member.definitions and symbol_rank(member.definitions[key]) is Rank.STRONG
