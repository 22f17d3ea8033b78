"""The rubric format: the specs and their points, and how a submission is built and called.

These records are the only definition of the format. They validate a file, and generate the JSON
Schema, whose descriptions are their docstrings.
"""

# ruff: noqa: RUF012  (pydantic copies a default for each record)

import os
import re
from fnmatch import filter as matching
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from linkspec.rules import RULES
from linkspec.shipped import RUBRICS
from linkspec.spec.address import split_address, without_suffix
from linkspec.spec.file_facts import ArchName
from linkspec.spec.format import SOUND_ANSWERS, Choice
from linkspec.spec.names import FileName, locate
from linkspec.spec.values import (
    NOT_EMPTY,
    SCALARS,
    Flag,
    Misstated,
    Name,
    Number,
    Ordinal,
    Record,
    Words,
    one_or_more,
    unknown,
)
from linkspec.toolchain.host import HOST_ARCH

FORMAT = 1


def shipped_rubrics() -> list[str]:
    return sorted(path.stem for path in RUBRICS.glob("*.yaml"))


def _check_label(label: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,79}", label):
        raise ValueError(f"`{label}` is not a name made of letters, digits, `.`, `+` and `-`")
    return label


def _check_rules(pattern: str) -> str:
    if not matching(RULES, pattern):
        raise ValueError(unknown("rule", pattern, RULES))
    return pattern


def _path_is_a_case(value: object) -> object:
    return {"spec": value} if isinstance(value, str) else value


Label = Annotated[Name, AfterValidator(_check_label)]
Points = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False)]
Seconds = Annotated[float, Field(gt=0, le=3600, allow_inf_nan=False)]
NameList = Annotated[tuple[Name, ...], BeforeValidator(one_or_more), SCALARS]
RulePatterns = Annotated[
    tuple[Annotated[Name, AfterValidator(_check_rules)], ...], BeforeValidator(one_or_more), SCALARS
]


class Marking(Record):
    """The settings that a stage gives all its cases, or that a case gives itself."""

    points: Points | None = None
    """The points for each case. Default: 1."""
    needs: NameList = ()
    """Earlier cases or stages. If one of them fails for the same cause, this case is reported as
    blocked by it."""
    hidden: Flag = False
    """Whether the case is kept from students, in the kit and in their feedback."""
    enforce: RulePatterns = ()
    """Rules that cost points here, even if the rubric ignores them or the program is still
    right."""
    form: Flag = False
    """Whether this case loses its points for a fault of form in any case. Such a fault breaks a
    rule but leaves the program right."""


class Case(Marking):
    spec: Path
    """A spec file, relative to the rubric, or shipped cases such as `static/calls/call` or
    `static/data/*`. The file's stem is the case's name."""
    twin: Name | None = None
    """For a link that must fail: an earlier, similar case that must link. This case earns its
    points only if that one passes."""
    given: NameList = ()
    """Outputs that the model links, so that the case tests only the others."""

    @field_validator("spec")
    @classmethod
    def _locate(cls, spec: Path, info: ValidationInfo) -> Path:
        file, _ = split_address(Path((info.context or {}).get("folder", ""), spec))
        is_beside = os.path.isfile(file)  # `Path.is_file` raises for a name that is too long.
        if not is_beside and spec.parts[1:] and spec.parts[0] in shipped_rubrics():
            return spec  # Only a shipped case's name stays a relative path.
        found = locate(spec, info, "rubric", lambda path: split_address(path)[0])
        _check_label(without_suffix(found).name)
        return found


class Stage(Marking):
    title: Name | None = None
    cases: Annotated[
        tuple[
            Annotated[Case, BeforeValidator(_path_is_a_case, json_schema_input_type=str | Case)],
            ...,
        ],
        NOT_EMPTY,
    ] = ()
    """The stage's cases. If this is left out, the other keys change the stage's cases in the
    extended rubric."""


class LinkLimits(Record):
    """The resource limits for one call of a submission."""

    seconds: Seconds = 5
    memory_mb: Ordinal = 512
    processes: Ordinal = 64
    disk_mb: Ordinal = 64
    output_kb: Ordinal = 1024


class Building(Record):
    command: Name | None = None
    """The build command, run by `sh -c` in a copy of each submission. Default: `make`, if there is
    a Makefile."""
    linker: Annotated[tuple[FileName, ...], NOT_EMPTY, BeforeValidator(one_or_more), SCALARS] = (
        *("linker", "ld", "linker.py", "ld.py", "linker.sh"),
    )
    """The names that the program may have within a folder. The first that exists is used."""
    seconds: Seconds = 120
    memory_mb: Ordinal = 2048


class Adapter(Record):
    arguments: Words = ("-o", "{output}", "{inputs}")
    """The submission's arguments. `{inputs}` stands for a case's options and input files, and
    `{output}` for the output's name."""
    output: FileName = "{output}"
    """The file that the submission writes, such as `a.out`."""
    abort_is_refusal: Flag = False
    """Whether SIGABRT counts as refusing a link, and not as a crash."""

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.arguments.count("{inputs}") != 1:
            raise Misstated("one word must be `{inputs}`", "arguments")
        for word in (word for word in self.arguments if word != "{inputs}"):
            if re.search(r"\{(?!output\})\w*\}", word):
                raise Misstated(f"in `{word}`, only `{{output}}` can be filled in", "arguments")
        if re.search(r"\{(?!(output|stem)\})\w*\}", self.output):
            raise Misstated("only `{output}` and `{stem}` can be filled in", "output")
        if "{" in self.output and not any("{output}" in word for word in self.arguments):
            complaint = "the linker is not told `{output}`, so `output` must give a fixed name"
            raise Misstated(complaint, "arguments")
        return self


class HandoutLimits(Record):
    """All that the cases may ask of a linker. A list that is left out sets no limit."""

    relocations: NameList | None = None
    sections: NameList | None = None
    """The loaded sections that inputs may have, as names or patterns."""
    options: NameList | None = None
    also: NameList = ()
    """What only hidden cases need, worded as in the handout, such as `COMMON` or `archives`."""


class ForCpu(Record):
    """Settings that apply to one CPU only."""

    cc: Name = "gcc"
    cflags: Words = ()
    """Compiler flags that are added after the rubric's own."""
    handout: HandoutLimits = Field(default_factory=HandoutLimits)


class Calling(Record):
    """How a submission is built and called."""

    limits: LinkLimits = Field(default_factory=LinkLimits)
    build: Building = Field(default_factory=Building)
    helpers: NameList = ()
    """Programs, libraries or absolute folders of this machine that a submission may use."""
    adapter: Adapter = Field(default_factory=Adapter)


class Rubric(Calling):
    """Stages of cases with their points, and how a submission is built and called."""

    format: Number
    title: Name | None = None
    extends: Name | None = None
    """A shipped rubric's name, or a path. Keys given here replace its own; stages are added."""
    only: NameList = ()
    """The stages, cases or patterns to keep from the extended rubric. Default: all."""
    without: NameList = ()
    """Stages, cases or patterns to leave out."""
    hide: NameList = ()
    """Stages, cases or patterns to make hidden."""
    up_to: Label | None = None
    """The last stage to grade. `--up-to` overrides it."""
    total: Annotated[float, Field(gt=0, le=1e6, allow_inf_nan=False)] | None = None
    """What the graded cases are worth together. Their points are scaled to it."""
    arch: ArchName = Field(default_factory=lambda: HOST_ARCH)
    """The target CPU. Default: the host CPU. `--arch` overrides it."""
    cpus: dict[ArchName, ForCpu] = {}
    cc: Name = "gcc"
    cflags: Words = ()
    """Compiler flags for every source. They come before a spec's own."""
    dialect: Annotated[dict[Choice, str], SOUND_ANSWERS] = {}
    """The dialect answers that a submission must follow. For any other choice, every valid answer
    passes."""
    ignore: RulePatterns = ("table.*",)
    """Rules, or patterns of rules, that cost no points."""
    handout: HandoutLimits = Field(default_factory=HandoutLimits)
    startup: Literal["given", "gcc", "gcc -pie", "gcc -static"] = "given"
    """`given` if the start-up code is among the inputs. Otherwise the gcc command that adds it to
    the submission's output."""
    submissions: dict[Name, Calling] = {}
    """Maps a submission's name to the keys that differ for it alone."""
    stages: Annotated[dict[Label, Stage], NOT_EMPTY] = {}

    @model_validator(mode="before")
    @classmethod
    def _is_of_this_format(cls, data: object) -> object:
        """Check the format first, or a later format's keys would merely be reported as unknown."""
        if isinstance(data, dict) and str(data.get("format")) != str(FORMAT):
            complaint = f"a rubric must say `format: {FORMAT}`; this linkspec reads no other format"
            raise Misstated(complaint, "format")
        return data

    @model_validator(mode="after")
    def _has_stages(self) -> Self:
        if not self.stages and not self.extends:
            raise ValueError("a rubric needs `stages` or `extends`")
        return self
