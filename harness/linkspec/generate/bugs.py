"""The bugs that are known of a linker, and how each shows in a generated link.

A finding is put down to a bug only if it has one of the bug's forms of words, and the link and the
symbol at fault have all that sets the bug off. Each finding is matched on its own.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator

from linkspec.generate.circumstances import Circumstances, Words
from linkspec.known.book import EXPECTATIONS, Toolchain
from linkspec.known.format import Cpus, Findings
from linkspec.report.signature import ANY, fits
from linkspec.results import Finding
from linkspec.spec.document import read_document
from linkspec.spec.load import read_text, validate
from linkspec.spec.values import NOT_EMPTY, Name, Record
from linkspec.toolchain.versions import check_range, in_range, is_called, name_and_version

FOLDER = EXPECTATIONS / "generated"
_ANYWHERE = "anywhere"
_REFUSED, _UNNAMED = "link.sound-link-succeeds", "link.error-names-symbol"

Versions = Annotated[Name, AfterValidator(check_range)]


class Bug(Record):
    reason: Name
    versions: Versions | None = None
    """Default: the file's."""
    case: Name | None = None
    """The shipped spec that shows it. Otherwise the tests keep a spec with the bug's name."""
    signs: Annotated[dict[Name, Literal["any"] | Findings], NOT_EMPTY]
    """From circumstances to how the findings begin, as `rule: message details`.

    Every word must hold, of the link or of one symbol that the finding is about. `a|b` is either,
    and `!a` is not. With `anywhere`, any symbol of the link will do.

    `any` finding is for circumstances in which the bug always strikes, and leaves the symbol, or
    the link, so far from the plan that nothing more can be learnt of it."""


class BugFile(Record):
    linker: Name
    versions: Versions
    arch: Cpus
    bugs: dict[Name, Bug]


Bugs = dict[str, Bug]


@cache
def load_bugs(path: Path) -> BugFile:
    """Raises SpecError."""
    document = read_document(path, read_text(path))
    return validate(BugFile, document.data, path, document)


def bugs_of(toolchain: Toolchain) -> Bugs:
    name, version = name_and_version(toolchain.version)
    return {
        title: bug
        for file in map(load_bugs, sorted(FOLDER.glob("*.yaml")))
        if is_called(name, file.linker) and toolchain.arch in file.arch
        for title, bug in file.bugs.items()
        if in_range(version, bug.versions or file.versions)
    }


def suspects(bugs: Bugs, finding: Finding, circumstances: Circumstances) -> Iterator[str]:
    """The names of the bugs that explain the finding."""
    text = " ".join(" ".join([f"{finding.rule}:", finding.message, *finding.details]).split())
    if finding.rule == _UNNAMED:  # A bug's own refusal may come before the one that is due.
        refusal = Finding(_REFUSED, "", finding.details)
        yield from suspects(bugs, refusal, circumstances._replace(subjects=(frozenset(),)))
    for name, bug in bugs.items():
        if any(
            (forms == "any" or any(fits(text, f"{form}{ANY}".split(ANY)) for form in forms))
            and _hold(wanted.split(), circumstances, may_guess=forms != "any")
            for wanted, forms in bug.signs.items()
        ):
            yield name


def _hold(wanted: list[str], circumstances: Circumstances, may_guess: bool) -> bool:
    """`may_guess`: a finding that points to no symbol may be about any."""
    link, subjects, everything = circumstances

    def has_all(symbol: Words) -> bool:
        true = {*link, *symbol, _ANYWHERE}
        return all(
            true.isdisjoint(word.removeprefix("!").split("|")) == word.startswith("!")
            for word in wanted
        )

    unnamed = everything if may_guess else frozenset()
    groups = [everything] if _ANYWHERE in wanted else [each or unnamed for each in subjects]
    return all(any(map(has_all, symbols)) for symbols in groups)
