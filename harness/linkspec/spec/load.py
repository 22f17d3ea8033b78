"""Loads and validates a spec file. Each error that it raises has a line number."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from linkspec.spec.address import split_address
from linkspec.spec.consistency import inconsistencies
from linkspec.spec.discover import SpecFile
from linkspec.spec.document import MAX_SIZE, Document, Where, read_document, without_nuls
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.foreign import spec_record
from linkspec.spec.format import FORMATS, Spec
from linkspec.spec.matrix import has_matrix, pick_case
from linkspec.spec.values import Misstated, Record
from linkspec.spec.vary import Vary, varied

__all__ = ["Problem", "SpecError", "load_spec", "parse_spec"]

AnyRecord = TypeVar("AnyRecord", bound=Record)
_NAMES_A_FORMAT = re.compile(rf"\b({'|'.join(FORMATS[1:])})\b".encode())
_NEEDS_LIEF = re.compile(
    rb"\.cc\b|_Z|stdc\+\+|\b(sections|symbols|relocations|needed|exports|imports|holds|entry)\"?:"
)

_NOT_A_SPEC = (
    "this is a compiled file, not a spec. To check a link of your own, and to get a reproducer if "
    "it is wrong, run `linkspec audit --save DIR -- COMMAND`"
)

# pydantic's messages name Python's types. These name YAML's instead.
_WORDING = {
    "dict_type": "expected a map of `name: value`",
    "model_type": "expected a map of `key: value`",
    "list_type": "expected a list",
    "tuple_type": "expected a list",
    "string_type": "expected text, not a list or a map",
    "path_type": "expected a file's name",
    "too_short": "this is empty; give it a value, or leave it out",
    "string_too_short": "this is empty; give it a value, or leave it out",
}


def load_spec(path: Path, seed: str = "") -> Spec:
    """Load one case. If the spec has a matrix, the path names the case: `reach.yaml+pie`."""
    file, variants = split_address(path)
    return parse_spec(read_text(file), file, seed, variants)


def foreign_spec(file: SpecFile, seed: str) -> Spec | None:
    """Load a Mach-O or PE spec. Return None for an ELF spec or a broken one.

    A search of the text comes first, so that most ELF specs are not parsed here."""
    with suppress(SpecError):
        if _NAMES_A_FORMAT.search(without_nuls(read_text(split_address(file.path)[0]))):
            spec = load_spec(file.path, seed)
            return spec if spec.format != "elf" else None
    return None


def may_need_lief(path: Path) -> bool:
    """Guess whether a spec has C++ names or facts about tables, both of which need LIEF.

    If so, a run imports LIEF once, before it forks its workers."""
    with suppress(SpecError):
        return bool(_NEEDS_LIEF.search(read_text(split_address(path)[0])))
    return False


def read_text(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise SpecError(Problem(path, None, "this is not a regular file"))
        with path.open("rb") as file:
            return file.read(MAX_SIZE + 1)
    except OSError as error:
        raise SpecError(Problem(path, None, f"cannot read it: {error.strerror}")) from None


def parse_spec(text: bytes, path: Path, seed: str = "", variants: Sequence[str] = ()) -> Spec:
    """Parse a spec's text. `path` is used in messages, and to find each source's `file`."""
    if text.startswith((b"\x7fELF", b"!<arch>\n")):
        raise SpecError(Problem(path, None, _NOT_A_SPEC))
    document = read_document(path, text)
    try:
        if has_matrix(document):
            document = pick_case(document, variants)
        elif variants:
            raise Misstated(f"there is no `matrix`, and so no variant `{variants[0]}`")
        if isinstance(document.data, dict) and "vary" in document.data:
            vary = validate(Vary, document.data["vary"], path, document, ("vary",))
            document = varied(document, vary, seed)
    except Misstated as fault:
        raise refusal(path, document, [(fault.where, str(fault))]) from None
    record = spec_record(document.data.get("format") if isinstance(document.data, dict) else None)
    spec = validate(record, document.data, path, document)
    if faults := [(fault.where, str(fault)) for fault in inconsistencies(spec)]:
        raise refusal(path, document, faults)
    return spec


def validate(
    record: type[AnyRecord], data: object, path: Path, document: Document, at: Where = ()
) -> AnyRecord:
    """Validate `data` as a `record`. `at` is the place of the data within the document."""
    try:
        return record.model_validate(data, context={"folder": path.parent})
    except ValidationError as error:
        # A list whose entries were all refused is also reported as empty, which it is not.
        faults = (_fault(e) for e in error.errors() if e["type"] != "too_short" or not e["input"])
        raise refusal(path, document, (((*at, *where), why) for where, why in faults)) from None


def refusal(path: Path, document: Document, faults: Iterable[tuple[Where, str]]) -> SpecError:
    """Make the error for some faults, each with the line of its place in the document."""
    return SpecError(*sorted({_problem(path, document, where, why) for where, why in faults}))


def _fault(details: ErrorDetails) -> tuple[Where, str]:
    where = details["loc"]
    cause = details.get("ctx", {}).get("error")
    if isinstance(cause, Misstated):
        return (*where, *cause.where), str(cause)
    if isinstance(cause, ValueError):
        return where, str(cause)
    if details["type"] == "missing":
        return where, f"`{where[-1]}` is required"
    message = details["msg"].replace("Input should be", "expected")
    if isinstance(details["input"], str) and details["type"] in ("literal_error", "enum"):
        message += f", not `{details['input']}`"
    return where, _WORDING.get(details["type"], message)


def _problem(path: Path, document: Document, where: Where, message: str) -> Problem:
    found, line = document.locate(where)
    keys = ".".join(map(str, found))
    return Problem(path, line, f"{keys}: {message}" if keys else message)
