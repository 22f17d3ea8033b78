"""The keys of a spec with `format: pe`. Its links are written as for Microsoft's link.exe."""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

from typing import Annotated, Literal, Self

from pydantic import model_validator

from linkmodel.pe.abi import BASED, BASED_SIZES, PERMISSIONS, SELECT
from linkmodel.pe.x86_64 import RELOCATIONS
from linkspec.spec import values
from linkspec.spec.file_facts import ArchName, CommonFacts, RelocationFacts, Statements, TextOrMap
from linkspec.spec.foreign import ForeignRun, ForeignSection, ForeignSpec, ForeignSymbol
from linkspec.spec.values import NOT_EMPTY, Count, Flag, Misstated, Name, Names, Statement, keyword
from linkspec.spec.vocabulary import letters_of

SELECTIONS = {kind.name.lower().replace("_", "-"): kind for kind in SELECT}
BASED_NAMES = {kind: f"IMAGE_REL_BASED_{BASED(kind).name}" for kind in BASED_SIZES}
_TYPES = (*(kind.name for kind in RELOCATIONS.values()), *BASED_NAMES.values())
_COMDATS = (*SELECTIONS, "none")

Comdat = Annotated[str, *keyword("COMDAT selection", _COMDATS)]
RelocationType = Annotated[str, *keyword("relocation type", _TYPES)]


class PeHeader(Statement):
    type: Literal["object", "exe", "dll"] | None = None
    machine: ArchName | None = None
    entry: Name | None = None
    """The symbol at which the image starts, or `none`."""
    base: Count | None = None
    movable: Flag | None = None
    """Whether the image can be relocated, that is, it lacks IMAGE_FILE_RELOCS_STRIPPED."""


class PeSection(ForeignSection):
    STATES_ONE_OF = ("size", "type", "flags", "align", "contains", "comdat")

    type: Literal["code", "data", "bss"] | None = None
    flags: Annotated[str, letters_of(PERMISSIONS)] | None = None
    """The section's exact permissions, of R, W and X."""
    comdat: Comdat | None = None


class PeSymbol(ForeignSymbol):
    LACKS = ("visibility",)
    STATES_ONE_OF = ("bind", "type", "size", "section", "value", "comdat", "fallback")

    bind: Literal["local", "global", "weak"] | None = None
    type: Literal["func", "notype"] | None = None
    comdat: Comdat | None = None
    """The COMDAT selection of the symbol's section."""
    fallback: Name | None = None
    """The default of a weak external: a symbol, a symbol's section, or `zero`."""


class PeRelocation(RelocationFacts):
    type: RelocationType | None = None


class ExportFacts(Statement):
    ordinal: Count | None = None
    noname: Flag = False
    """Whether the export has no name, and can be found only by its ordinal."""
    data: Flag | None = None
    """Whether the export is data, for which the import library has no thunk."""
    forward: Name | None = None
    """The target of a forwarded export, as `other.name`, or `none`."""

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if self.noname and self.ordinal is None:
            raise Misstated("an export with no name needs an `ordinal`", "noname")
        return self


class ImportFacts(Statement):
    dll: Name | None = None
    ordinal: Count | None = None
    """The ordinal by which the symbol is imported."""
    name: Name | None = None
    """The name by which the symbol is imported."""
    delayed: Flag | None = None


class PeFacts(CommonFacts):
    LACKS = ("dynamic", "segments")
    STATES_ONE_OF = (
        *("sections", "symbols", "relocations", "resolves", "members", "needed", "exports"),
        *("imports", "order", "error", "header", "contains", "lacks"),
    )

    header: PeHeader | None = None
    sections: Statements[PeSection] = {}
    symbols: Statements[PeSymbol] = {}
    """Facts by symbol name, for an object or a library. An image needs no symbol table."""
    relocations: Annotated[tuple[PeRelocation, ...], NOT_EMPTY] = ()
    """Relocations that must exist. In an image, these are base relocations."""
    needed: tuple[Name, ...] | None = None
    """The exact DLLs that the image imports from, in any order, without kernel32.dll."""
    exports: Annotated[dict[Name, TextOrMap[Flag, ExportFacts]], NOT_EMPTY] = {}
    imports: Statements[ImportFacts] = {}
    """Facts by the imported symbol's name, without `__imp_`."""
    order: Names = ()
    """Symbols that must lie in this order, because of the `$` suffixes of their sections."""


class PeRun(ForeignRun):
    base: Literal["preferred", "moved"] | None = None
    """Where the images are loaded. By default the program is run both ways."""


class PeSpec(ForeignSpec[PeFacts]):
    PROGRAM = "app.exe"
    ARCHIVES = (".a", ".lib")

    arch: Annotated[tuple[Literal["x86_64"], ...], NOT_EMPTY, values.or_just_one(str)] = ("x86_64",)
    runtime: Literal["bare", "none"] = "bare"
    run: PeRun | None = None

    def by_products(self, output: str) -> tuple[str, ...]:
        """Return the name of the import library, if the output is a DLL."""
        is_dll = {"/dll", "-dll"} & {word.lower() for word in self.steps.get(output, ())}
        return (output.removesuffix(".dll") + ".lib",) if is_dll else ()

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        for output, words in self.link.items():
            if output.endswith(".dll") and not self.by_products(output):
                raise Misstated("the link of a DLL needs `/dll`", "link", output)
            for made in {*self.by_products(output)} & {*self.link}:
                raise Misstated(f"the link of {output} writes {made} already", "link", made)
            for word in (w for w in words if w.lower()[1:].startswith(("out:", "implib:"))):
                raise Misstated(f"the key names the outputs; leave out `{word}`", "link", output)
        for name, facts in self.expect.items():
            if facts.symbols and name in self.steps and not name.endswith(self.ARCHIVES):
                complaint = "an image needs no symbol table; state `resolves` or `exports`"
                raise Misstated(complaint, "expect", name, "symbols")
        return self


RECORD = PeSpec
