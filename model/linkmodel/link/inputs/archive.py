"""An archive as an input to a link. Its members are extracted only when a name needs them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from linkmodel.formats.archive import Archive
from linkmodel.formats.elf.abi import ELF_MAGIC
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.link.inputs.objects import defined_key, global_symbols, is_bitcode, read_object


@dataclass(frozen=True, eq=False)
class LazyMember:
    """A member. It is read only when its own symbols are asked for."""

    name: str
    archive: str
    data: bytes

    @cached_property
    def file(self) -> ElfFile:
        return read_object(self.name, self.data)

    @cached_property
    def definitions(self) -> dict[str, Symbol]:
        return {key: s for s in global_symbols(self.file) if s.shndx for key in answers_to(s.name)}


def answers_to(name: str) -> tuple[str, ...]:
    return (defined_key(name), name.replace("@@", "@")) if "@@" in name else (name,)


@dataclass(frozen=True, eq=False)
class InputArchive:
    archive: Archive

    @cached_property
    def members(self) -> tuple[LazyMember, ...]:
        seen: Counter[str] = Counter()
        members = []
        for member in self.archive.members:
            seen[member.name] += 1
            label = member.name + (f"#{seen[member.name]}" if seen[member.name] > 1 else "")
            full_name = f"{self.archive.name}({label})"
            members.append(LazyMember(full_name, self.archive.name, member.data))
        return tuple(members)

    @cached_property
    def objects(self) -> tuple[LazyMember, ...]:
        """The members that hold code or data. An archive may carry any other file as well."""
        return tuple(m for m in self.members if m.data.startswith(ELF_MAGIC) or is_bitcode(m.data))

    @cached_property
    def index(self) -> tuple[tuple[str, LazyMember], ...]:
        """Each name with a member that defines it, in the order of the index."""
        index = self.archive.index
        if index is None:
            return tuple((key, member) for member in self.objects for key in member.definitions)
        members = self.members
        return tuple([(key, members[at]) for name, at in index for key in answers_to(name)])
