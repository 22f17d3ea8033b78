"""mold's strategy: every definition is ranked, and then members are marked live from the roots.

The rank of a definition depends only on the command line, never on what has been extracted so
far. A reference extracts a member if that member has the best definition of the name. So in
`main.o libx.a x.o` the object wins, where the other strategies report a duplicate symbol.

Marking starts at the objects and follows references, which is the walk of `lazy_symbols`. Here
the order of that walk does not decide who wins.
"""

from collections.abc import Iterator
from enum import IntEnum

from linkmodel.formats.elf.abi import SHN, STB
from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.inputs.archive import InputArchive, LazyMember, keys_defined_by
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.objects import global_symbols
from linkmodel.link.resolve.extraction.lazy_symbols import LazySymbols
from linkmodel.link.resolve.extraction.table import Definer, SymbolTable


class Tier(IntEnum):
    """The best comes first. Within a tier, the earlier file on the command line wins."""

    IN_OBJECT = 1
    STRONG_IN_MEMBER_OR_LIBRARY = 2
    WEAK_IN_MEMBER_OR_LIBRARY = 3
    COMMON_IN_OBJECT = 4
    COMMON_IN_MEMBER = 5


class WholeCommandLine(LazySymbols):
    def __init__(self, table: SymbolTable) -> None:
        super().__init__(table)
        self._in_objects: dict[str, dict[ElfFile, Tier]] = {}
        for file, options in table.inputs:
            if isinstance(file, ElfFile):
                self._rank_object(file)
            elif isinstance(file, InputArchive) and options.whole_archive:
                for member in file.objects:
                    self._rank_object(member.file)

    def _rank_object(self, file: ElfFile) -> None:
        for symbol in global_symbols(file):
            if symbol.shndx != SHN.UNDEF:
                tier = Tier.COMMON_IN_OBJECT if symbol.is_common else Tier.IN_OBJECT
                for key in keys_defined_by(symbol.name):
                    self._in_objects.setdefault(key, {})[file] = tier

    def preferred_to(self, key: str, member: LazyMember) -> Iterator[Definer]:
        """Any definition of a better rank keeps a member out, wherever it stands."""
        table = self.table
        others: list[Definer] = [*self._in_objects.get(key, ()), *table.members[key]]
        others += (library for library in table.libraries if key in library.exports)
        return (o for o in others if o is not member and self.outranks(key, o, member))

    def outranks(self, key: str, first: Definer, second: Definer) -> bool:
        position = self.table.position
        to_beat = self.tier(key, second), position[second.name]
        # A member that cannot win is not read, as it may be damaged or in another format.
        at_best = Tier.STRONG_IN_MEMBER_OR_LIBRARY, position[first.name]
        if isinstance(first, LazyMember) and to_beat < at_best:
            return False
        return (self.tier(key, first), position[first.name]) < to_beat

    def tier(self, key: str, definer: Definer) -> Tier:
        if isinstance(definer, ElfFile):
            return self._in_objects[key][definer]
        if isinstance(definer, Library):
            is_weak = definer.exports[key].bind == STB.WEAK
        else:
            symbol = definer.definitions.get(key)  # A stale index may list a name that is gone.
            if symbol and symbol.is_common:
                return Tier.COMMON_IN_MEMBER
            is_weak = symbol is None or symbol.bind == STB.WEAK
        return Tier.WEAK_IN_MEMBER_OR_LIBRARY if is_weak else Tier.STRONG_IN_MEMBER_OR_LIBRARY
