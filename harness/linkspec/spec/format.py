"""The spec format: sources, the links to make of them, and what must then be true.

These records are the only definition of the format. They validate a file, and generate the JSON
Schema, whose descriptions are their docstrings.
"""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Generic, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from typing_extensions import TypeVar

from linkmodel.link.variance.dialect import NAMED_CHOICES, RETIRED, Dialect
from linkspec.rules import RULES
from linkspec.spec import values
from linkspec.spec.file_facts import ArchName, CommonFacts, FileFacts
from linkspec.spec.matrix import Matrix
from linkspec.spec.names import Beside, FileName, object_name
from linkspec.spec.run_facts import Run
from linkspec.spec.values import NOT_EMPTY, Misstated, Name, Record, Words, keyword, unknown
from linkspec.spec.vary import Vary
from linkspec.spec.vocabulary import MACHINES

__all__ = ["Branch", "FileFacts", "Run", "Source", "Spec"]

FORMATS = ("elf", "macho", "pe")

Facts = TypeVar("Facts", bound=CommonFacts, default=FileFacts)
"""A format's record of the facts about one file. The default is ELF's."""


class Source(Record):
    text: str | None = None
    file: Beside | None = None
    """A file to read the source from, relative to the spec's folder."""
    cflags: Words = ()

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if (self.text is None) == (self.file is None):
            raise ValueError("a source has either `text` or `file`")
        return self

    def content(self) -> bytes:
        return self.file.read_bytes() if self.file else (self.text or "").encode()


def _text_is_a_source(value: object) -> object:
    return {"text": value} if isinstance(value, str) else value


def _check_answers(answers: dict[str, str]) -> dict[str, str]:
    for choice, answer in answers.items():
        if answer not in NAMED_CHOICES[choice].answers:
            raise Misstated(unknown("answer", answer, NAMED_CHOICES[choice].answers), choice)
    return answers


Choice = Annotated[str, *keyword("choice", NAMED_CHOICES)]
_OR_TEXT = BeforeValidator(_text_is_a_source, json_schema_input_type=str | Source)
SOUND_ANSWERS = AfterValidator(_check_answers)


class Branch(Record):
    """Further facts, which hold only for a linker that gives these dialect answers."""

    STATES_ONE_OF = ("expect", "run")

    dialect: Annotated[dict[Choice, str], NOT_EMPTY, SOUND_ANSWERS]
    expect: Annotated[dict[Name, FileFacts], NOT_EMPTY] = {}
    run: Run | None = None

    def holds_in(self, dialect: Dialect) -> bool:
        return all(
            answer == (RETIRED[choice].answers[0] if choice in RETIRED else dialect(choice))
            for choice, answer in self.dialect.items()
        )


class Spec(Record, Generic[Facts]):
    """One behaviour of a linker: sources, links, and the facts that must hold of them."""

    PROGRAM: ClassVar[str] = "app"
    """The name of the output of a spec that has no `link`."""
    ARCHIVES: ClassVar[tuple[str, ...]] = (".a",)
    OBJECT_FACTS: ClassVar[tuple[str, ...]] = ("header",)
    """What can be stated of an object, besides its bytes, sections, symbols and relocations."""
    STATES_ERRORS: ClassVar[bool] = True
    """Whether a link that must fail has to say so under `expect`, or else contradicts the spec."""

    title: Name
    """One sentence that says what the spec tests."""
    format: Annotated[str, *keyword("format", FORMATS)] = "elf"
    rule: Annotated[str, values.one_of("rule", RULES)] | None = None
    """The id of the rule that the spec tests, from the rule catalogue."""
    arch: Annotated[tuple[ArchName, ...], NOT_EMPTY, values.or_just_one(ArchName)] = MACHINES
    needs: values.Options = ()
    """Linker options that the case needs. It is skipped for a linker that lacks one."""
    needs_cflags: Words = ()
    """Flags for every source that only some compilers accept. The case is skipped if no installed
    compiler does."""
    runtime: Literal["bare", "libc", "none"] = "bare"
    loader: Literal["glibc", "musl"] = "glibc"
    """Chooses the dynamic loader and, with `runtime: libc`, the C library."""
    cflags: Words = ()
    lto: Literal["gcc", "clang", "clang-thin"] | None = None
    """Compile and link with this compiler's LTO. A source opts out with `-fno-lto`."""
    vary: Vary | None = None
    matrix: Matrix = ()
    """Axes of variants. The spec has one case for each combination of a variant from every axis."""
    sources: Annotated[dict[FileName, Annotated[Source, _OR_TEXT]], NOT_EMPTY]
    link: Annotated[dict[FileName, Words], NOT_EMPTY] = {}
    """Maps each output to its linker arguments, in the order of linking. Default: `app`, from all
    objects."""
    expect: Annotated[dict[Name, Facts], NOT_EMPTY] = {}
    run: Run | None = None
    when: Annotated[tuple[Branch, ...], Field(min_length=1, max_length=32)] = ()
    """Outcomes that depend on the linker's dialect."""

    def object_of(self, source: str) -> str | None:
        """Return the name of a source's object, or None if it is not compiled, as a header is
        not."""
        return object_name(source)

    @property
    def objects(self) -> dict[str, str]:
        """Maps each compiled object to its source, in order."""
        return {made: name for name in self.sources if (made := self.object_of(name))}

    @property
    def steps(self) -> Mapping[str, tuple[str, ...]]:
        """The value of `link`, or its default."""
        return self.link or {self.PROGRAM: tuple(self.objects)}

    def by_products(self, output: str) -> tuple[str, ...]:
        """The other files that the link of `output` writes."""
        return ()

    @property
    def own_files(self) -> frozenset[str]:
        """The names of the spec's sources, objects and outputs."""
        by_products = (name for output in self.steps for name in self.by_products(output))
        return frozenset([*self.sources, *self.objects, *self.steps, *by_products])

    @property
    def stated_files(self) -> set[str]:
        """The files about which the spec states anything, under any dialect."""
        return {*self.expect, *(name for branch in self.when for name in branch.expect)}

    def under(self, dialect: Dialect) -> Self | None:
        """Merge in the branches that apply to a dialect. Return None if nothing is then
        expected."""
        if not self.when:
            return self
        merged = self.with_branches(*(branch for branch in self.when if branch.holds_in(dialect)))
        return merged if merged.expect or merged.run else None

    def with_branches(self, *branches: Branch) -> Self:
        expect, run = self.expect, self.run
        for branch in branches:
            expect, run = _merge(expect, branch.expect), _merge(run, branch.run)
        return self.model_copy(update={"expect": expect, "run": run, "when": ()})


_ACCUMULATED = ("relocations", "segments", "contains", "lacks", "got", "pages", "rebind")


def _merge(general: Any, particular: Any) -> Any:
    """Merge a branch's value into the spec's.

    Maps are merged by key, and lists of statements are concatenated. Any other value is
    replaced."""
    if isinstance(general, dict) and isinstance(particular, dict):
        return general | {key: _merge(general.get(key), new) for key, new in particular.items()}
    if isinstance(general, Record) and type(particular) is type(general):
        update = {}
        for key in particular.model_fields_set:
            old, new = getattr(general, key), getattr(particular, key)
            update[key] = old + new if key in _ACCUMULATED else _merge(old, new)
        return general.model_copy(update=update)
    return general if particular is None else particular
