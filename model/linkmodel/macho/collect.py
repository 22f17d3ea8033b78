"""Which files take part in a link: every object, and the archive members that are extracted.

Unlike GNU ld, a Mach-O linker remembers every library, so an object may use one that came before
it. The first library that defines a symbol wins, unless that is a dylib's weak definition.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from linkmodel.link.errors import Unsupported
from linkmodel.macho.file import MachO
from linkmodel.macho.inputs import Found, InputArchive
from linkmodel.macho.libraries import Library
from linkmodel.macho.options import Command


class Collected(NamedTuple):
    objects: list[MachO]
    members: dict[MachO, str]
    """The extracted members, each with the symbol or the option that caused its extraction."""
    providers: dict[str, MachO | Library]


def collect(command: Command, inputs: Sequence[Found]) -> Collected:
    """lld extracts a member as soon as it is needed, and ld64 only once it has read every object.
    Both orders are tried, and a link in which they differ is Unsupported."""
    walk = _Walk(command, inputs)
    objects_first = _Walk(command, sorted(inputs, key=lambda i: not isinstance(i.file, MachO)))
    if differing := sorted(file.name for file in walk.members.keys() ^ objects_first.members):
        raise Unsupported(f"whether {differing[0]} is taken, on which linkers differ")
    for name in walk.commons - walk.defined:
        provider = walk.providers.get(name)
        if isinstance(provider, MachO) and name in dict(_definitions(provider, commons=False)):
            raise Unsupported(f"whether the COMMON {name} takes a member, on which linkers differ")
    return Collected(walk.objects, walk.members, walk.providers)


def _definitions(file: MachO, commons: bool = True) -> Iterator[tuple[str, bool]]:
    """The name of each global definition, and whether it is a COMMON."""
    for symbol in file.symbols:
        if symbol.is_external and not symbol.is_undefined and (commons or not symbol.is_common):
            yield symbol.name, symbol.is_common


class _Walk:
    def __init__(self, command: Command, inputs: Sequence[Found]) -> None:
        self.objects: list[MachO] = []
        self.members: dict[MachO, str] = {}
        self.providers: dict[str, MachO | Library] = {}
        self.defined: set[str] = set()
        self.commons: set[str] = set()
        self.wanted = dict.fromkeys([*filter(None, [command.entry]), *command.values("-u")])
        for file, mode in inputs:
            if isinstance(file, MachO):
                self._add(file)
            elif isinstance(file, Library):
                for name, export in file.exports.items():
                    is_new = name not in self.providers
                    if is_new or (self._is_weak_in_dylib(name) and not export.is_weak):
                        self.providers[name] = file
            else:
                option = "-force_load" if mode == "whole" else command.last("-all_load")
                self._add_archive(file, option)
            self._extract_wanted()

    def _is_weak_in_dylib(self, name: str) -> bool:
        provider = self.providers[name]
        return isinstance(provider, Library) and provider.exports[name].is_weak

    def _add_archive(self, archive: InputArchive, option: str | None) -> None:
        for member in archive.members:
            if option and member not in self.members:
                self.members[member] = option
                self._add(member)
            for name, _ in _definitions(member):
                if name not in self.providers or self._is_weak_in_dylib(name):
                    self.providers[name] = member

    def _add(self, file: MachO) -> None:
        self.objects.append(file)
        for name, is_common in _definitions(file):
            (self.commons if is_common else self.defined).add(name)
        self.wanted |= dict.fromkeys(s.name for s in file.symbols if s.is_undefined)

    def _extract_wanted(self) -> None:
        size = -1
        while size != len(self.objects):
            size = len(self.objects)
            for name in list(self.wanted):
                provider = self.providers.get(name)
                is_defined = name in self.defined or name in self.commons
                if isinstance(provider, MachO) and not is_defined:
                    self.members[provider] = name
                    self._add(provider)
