"""The traditional strategy, of GNU ld and gold: an archive serves only earlier references.

The inputs are visited once, from left to right. An archive gives the members that define a name
which is undefined at that moment, and is then forgotten. So `libx.a main.o` fails to link, and
archives that need each other must be repeated or put in a group.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from linkmodel.formats.elf.file import ElfFile
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.inputs.archive import InputArchive, LazyMember
from linkmodel.link.inputs.library import Library, Mention
from linkmodel.link.inputs.search import Found
from linkmodel.link.resolve.extraction.as_needed import visit_library
from linkmodel.link.resolve.extraction.table import Definer, SymbolTable


class LeftToRight:
    def __init__(self, table: SymbolTable) -> None:
        self.table = table

    def run(self) -> None:
        table = self.table
        for group, together in groupby(table.inputs, key=lambda found: found.options.group):
            inputs, first_mention = list(together), len(table.mentions)
            for found in inputs:
                self._visit(found)
            size = -1
            # Search a group again for as long as that extracts more members.
            while group and size != len(table.objects):  # archive.group
                size = len(table.objects)
                for file, _ in inputs:
                    if isinstance(file, InputArchive):
                        self._search(file)
                for at in range(first_mention, len(table.mentions)):
                    self.on_references(visit_library(table, at))

    def _visit(self, found: Found) -> None:
        table, (file, options) = self.table, found
        if isinstance(file, ElfFile):
            self.on_references(table.add(file, file))
        elif isinstance(file, Library):
            earlier = tuple(each.name for each in table.objects)
            table.mentions.append(Mention(file, options.as_needed, True, earlier))
            self.on_references(visit_library(table, len(table.mentions) - 1))
        elif options.whole_archive:
            for member in file.objects:
                # Each mention of an archive is an input of its own, so a member can join twice.
                own = member.again() if member in table.extracted else member
                self.on_references(table.extract(own, None))
        else:
            lacks_index = file.archive.index is None and file.index
            if lacks_index and table.dialect("archive-index") == "required":
                message = f"{file.archive.name} has no index; run ranlib to add one"
                table.errors.append(LinkError(ErrorKind.BAD_INPUT, "archive.index", message))
            self._search(file)

    def _search(self, archive: InputArchive) -> None:
        """A member may need an earlier one, so the index is read until it gives nothing more."""
        table, size = self.table, -1
        while size != len(table.objects):
            size = len(table.objects)
            referenced: list[str] = []
            for key, member in chain(self.read_index(archive), archive.read_again(referenced)):
                if table.calls_for(key, member) and not any(self.preferred_to(key, member)):
                    referenced += (keys := table.extract(member, key))
                    self.on_references(keys)

    # The other strategies replace the methods below.

    def preferred_to(self, key: str, member: LazyMember) -> Iterator[Definer]:
        """Yields the files whose definitions keep this member out: any that are in the link already
        (rule archive.first-wins)."""
        return self.table.definers(key)

    def read_index(self, archive: InputArchive) -> Iterable[tuple[str, LazyMember]]:
        return archive.index

    def on_references(self, keys: list[str]) -> None:
        """Called with each file's new references. Here they just wait for the next archive."""
