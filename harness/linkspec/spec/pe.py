"""What a spec with `format: pe` can state. Its links are written as for Microsoft's link.exe."""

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
    """The symbol at which it starts, or `none`."""
    base: Count | None = None
    movable: Flag | None = None
    """It is not marked as stripped of its base relocations."""


class PeSection(ForeignSection):
    STATES_ONE_OF = ("size", "type", "flags", "align", "contains", "comdat")

    type: Literal["code", "data", "bss"] | None = None
    flags: Annotated[str, letters_of(PERMISSIONS)] | None = None
    """Exactly these of R, W and X."""
    comdat: Comdat | None = None


class PeSymbol(ForeignSymbol):
    LACKS = ("visibility",)
    STATES_ONE_OF = ("bind", "type", "size", "section", "value", "comdat", "fallback")

    bind: Literal["local", "global", "weak"] | None = None
    type: Literal["func", "notype"] | None = None
    comdat: Comdat | None = None
    """The selection of its section."""
    fallback: Name | None = None
    """What a weak external falls back on: a symbol, the section of one, or `zero`."""


class PeRelocation(RelocationFacts):
    type: RelocationType | None = None


class ExportFacts(Statement):
    ordinal: Count | None = None
    noname: Flag = False
    """Only its ordinal finds it."""
    data: Flag | None = None
    """The import library has no thunk for it."""
    forward: Name | None = None
    """`other.name`, or `none`."""

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if self.noname and self.ordinal is None:
            raise Misstated("an export with no name needs an `ordinal`", "noname")
        return self


class ImportFacts(Statement):
    dll: Name | None = None
    ordinal: Count | None = None
    """It is imported by this ordinal."""
    name: Name | None = None
    """It is imported by this name."""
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
    """Of an object or a library. An image needs no symbol table."""
    relocations: Annotated[tuple[PeRelocation, ...], NOT_EMPTY] = ()
    """Entries that must exist. For an image, its base relocations."""
    needed: tuple[Name, ...] | None = None
    """Exactly the DLLs that the loader is asked for, but kernel32.dll, in any order."""
    exports: Annotated[dict[Name, TextOrMap[Flag, ExportFacts]], NOT_EMPTY] = {}
    imports: Statements[ImportFacts] = {}
    """By the symbol's name, without `__imp_`."""
    order: Names = ()
    """Symbols that the names of their `$` sections put in this order."""


class PeRun(ForeignRun):
    base: Literal["preferred", "moved"] | None = None
    """Where the images are loaded. By default it is run both ways."""


class PeSpec(ForeignSpec[PeFacts]):
    PROGRAM = "app.exe"
    ARCHIVES = (".a", ".lib")

    arch: Annotated[tuple[Literal["x86_64"], ...], NOT_EMPTY, values.or_just_one(str)] = ("x86_64",)
    runtime: Literal["bare", "none"] = "bare"
    run: PeRun | None = None

    def by_products(self, output: str) -> tuple[str, ...]:
        """A DLL's import library."""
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
