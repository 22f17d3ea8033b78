"""The format of a file of known failures. It is validated strictly, as it can hide findings."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from linkmodel.arch import ARCHES, X32
from linkspec.report.signature import ANY
from linkspec.rules import RULES
from linkspec.spec.document import read_document
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.load import read_text, validate
from linkspec.spec.values import NOT_EMPTY, Misstated, Name, Record, one_of, one_or_more, unknown
from linkspec.toolchain.versions import check_number, check_range

FORMAT = "1"


def _check_finding(line: str) -> str:
    rule, _, message = line.partition(": ")
    if rule not in RULES:
        raise ValueError(unknown("rule", rule, RULES) + " (write `rule: message`, in quotes)")
    if not message.replace(ANY, "").strip():
        raise ValueError("add the finding's message: a rule alone would excuse all its findings")
    return line


Findings = Annotated[
    tuple[Annotated[Name, AfterValidator(_check_finding)], ...], BeforeValidator(one_or_more)
]
Cpus = Annotated[
    tuple[Annotated[Name, one_of("CPU", (*ARCHES, X32))], ...],
    NOT_EMPTY,
    BeforeValidator(one_or_more),
]
Numbers = Annotated[
    tuple[Annotated[Name, AfterValidator(check_number)], ...], BeforeValidator(one_or_more)
]


class Fault(Record):
    reason: Name
    linker: Name | None = None
    """The name that the linker prints for `--version`. Default: the file's `linker`."""
    versions: Annotated[Name, AfterValidator(check_range)] | None = None
    command: Name | None = None
    """The linker's command, as it is given to `--linker`."""
    arch: Cpus | None = None
    compiler: Literal["gcc", "clang"] | None = None
    cases: Annotated[dict[Name, Findings], NOT_EMPTY]


class KnownFile(Record):
    format: Literal["1"]
    linker: Name | None = None
    tried: Numbers = ()
    """The versions of that linker for which the file is complete."""
    faults: tuple[Fault, ...]

    @model_validator(mode="after")
    def _names_its_linkers(self) -> Self:
        for number, fault in enumerate(self.faults):
            if not (self.linker or fault.linker or fault.command):
                message = "this fault names no linker; add `linker` or `command`"
                raise Misstated(message, "faults", number)
        return self


def load_known(path: Path) -> KnownFile:
    return parse_known(read_text(path), path)


def parse_known(text: bytes, path: Path) -> KnownFile:
    document = read_document(path, text)
    stated = document.data.get("format", FORMAT) if isinstance(document.data, dict) else FORMAT
    if stated != FORMAT:
        message = f"this linkspec reads known failures of format {FORMAT}, not {stated}"
        raise SpecError(Problem(path, document.locate(("format",))[1], message))
    return validate(KnownFile, document.data, path, document)
