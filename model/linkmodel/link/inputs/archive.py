"""An archive as an input to a link. `link/resolve/extraction/` decides which members join it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from heapq import heappop, heappush

from linkmodel.formats.archive import Archive, ArchiveMember
from linkmodel.formats.elf.abi import ELF_MAGIC, ET
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.formats.part import FilePart
from linkmodel.link.inputs.objects import defined_key, global_symbols, is_bitcode, read_object_again

_TYPE_END = 18
"""The offset of the end of e_type, in an ELF header of either class."""


class LazyMember:
    """An archive member, which is parsed only when it is first needed."""

    def __init__(self, name: str, archive: str, part: FilePart) -> None:
        self.name, self.archive, self.part = name, archive, part

    def again(self) -> "LazyMember":
        """Returns a copy with sections of its own, so that the member can be linked twice."""
        return LazyMember(self.name, self.archive, self.part)

    @cached_property
    def file(self) -> ElfFile:
        return read_object_again(self.name, self.part)

    @cached_property
    def definitions(self) -> dict[str, Symbol]:
        return {
            key: s for s in global_symbols(self.file) if s.shndx for key in keys_defined_by(s.name)
        }


def _is_object(start: bytes) -> bool:
    is_library = start[_TYPE_END - 2 :] == ET.DYN.to_bytes(2, "little")
    return is_bitcode(start) or (start.startswith(ELF_MAGIC) and not is_library)


def keys_defined_by(name: str) -> tuple[str, ...]:
    """The names that a definition satisfies. `f@@V` satisfies both `f` and `f@V`."""
    return (defined_key(name), name.replace("@@", "@")) if "@@" in name else (name,)


class MemberContents(Mapping[str, bytes]):
    """An archive's members by full name. Each is copied out only when it is asked for."""

    def __init__(self, members: Iterable[LazyMember]) -> None:
        self._parts = {member.name: member.part for member in members}

    def __getitem__(self, name: str) -> bytes:
        return self._parts[name].read()

    def __contains__(self, name: object) -> bool:
        return name in self._parts

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)


class InputArchive:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive

    @cached_property
    def members(self) -> tuple[LazyMember, ...]:
        """Each is named `lib.a(x.o)`. A second member of the same name is `lib.a(x.o#2)`."""
        seen: Counter[str] = Counter()
        members = []
        for member in self.archive.members:
            seen[member.name] += 1
            label = member.name + (f"#{seen[member.name]}" if seen[member.name] > 1 else "")
            full_name = f"{self.archive.name}({label})"
            members.append(LazyMember(full_name, self.archive.name, member.part))
        return tuple(members)

    @cached_property
    def objects(self) -> tuple[LazyMember, ...]:
        """The members that hold code or data. An archive may carry any other file as well."""
        return tuple(m for m in self.members if _is_object(m.part.read(0, _TYPE_END)))

    @cached_property
    def index(self) -> tuple[tuple[str, LazyMember], ...]:
        """Each name with a member that defines it, in the order of the index."""
        index = self.archive.index
        if index is None:
            return tuple((key, member) for member in self.objects for key in member.definitions)
        members = self.members
        return tuple([(key, members[at]) for name, at in index for key in keys_defined_by(name)])

    def read_again(self, keys: list[str]) -> Iterator[tuple[str, LazyMember]]:
        """Yields the index entries for `keys`, in the order that repeated passes would give.

        The caller adds to `keys` as it extracts members. Whole passes would take quadratic time if
        each member needed the one before it."""
        queue: list[tuple[int, int]] = []  # Each is the number of a pass, and a position.
        queued: set[int] = set()
        turn, position = 0, -1
        while keys or queue:
            for at in {at for key in keys for at in self._positions.get(key, ())} - queued:
                heappush(queue, (turn + (at <= position), at))
                queued.add(at)
            keys.clear()
            if queue:
                turn, position = heappop(queue)
                queued.remove(position)
                yield self.index[position]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for at, (key, _) in enumerate(self.index):
            positions.setdefault(key, []).append(at)
        return positions


class LazyObject(InputArchive):
    """An object after `--start-lib`: an archive of one member, which keeps the object's name."""

    def __init__(self, name: str, part: FilePart) -> None:
        super().__init__(Archive(name, (ArchiveMember(name, part),), ()))
        member = LazyMember(name, name, part)
        self.members = (member,)
        self.index = tuple((key, member) for key in member.definitions)
