"""The known bugs of each linker, and the findings that each causes in a generated link.

A bug excuses a finding only if one of its signatures describes the finding, and the link and the
symbol at fault meet that signature's conditions. Each finding is matched on its own.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from linkspec.backends.auditor import REFUSED
from linkspec.generate.circumstances import WRONG_REFUSAL, Circumstances
from linkspec.generate.conditions import Properties, holds
from linkspec.known.format import Cpus, Numbers
from linkspec.known.matching import EXPECTATIONS, Toolchain
from linkspec.report.signature import ANY, fits
from linkspec.results import Finding
from linkspec.rules import RULES
from linkspec.spec.document import read_document
from linkspec.spec.load import read_text, validate
from linkspec.spec.values import NOT_EMPTY, Name, Record, one_or_more, unknown
from linkspec.toolchain.versions import check_range, is_called, may_have, name_and_version

FOLDER = EXPECTATIONS / "generated"
_ANYWHERE = "anywhere"
# Text that nearly all findings of a rule have, whatever went wrong.
_COMMONPLACE = re.compile(
    r"a sound link was refused|the link should have been refused|as the loader finds it"
    r"|the linker( exited with \d+| died)?|it said|should|R_\w+|0x\b"
)


def _check_pattern(pattern: str) -> str:
    rules, _, text = pattern.partition(": ")
    for rule in rules.split("|"):
        if rule not in RULES:
            raise ValueError(unknown("rule", rule, RULES) + " (write `rule: message`, in quotes)")
    if len(re.findall(r"\w\w+", _COMMONPLACE.sub("", text))) < 2:
        raise ValueError("say what is wrong in two words or more, so that no other bug matches")
    return pattern


def _check_conditions(conditions: str) -> str:
    if holds(conditions, {_ANYWHERE}):
        raise ValueError("name something that the link or the symbol must have")
    return conditions


Versions = Annotated[Name, AfterValidator(check_range)]
Conditions = Annotated[Name, AfterValidator(_check_conditions)]
Pattern = Annotated[Name, AfterValidator(_check_pattern)]
Patterns = Annotated[tuple[Pattern, ...], NOT_EMPTY, BeforeValidator(one_or_more)]


class Bug(Record):
    reason: Name
    versions: Versions | None = None
    arch: Cpus | None = None
    """Each of these is the file's by default."""
    case: Name | None = None
    """The shipped spec that shows it. Otherwise the tests keep a spec or a program for it."""
    signatures: Annotated[dict[Conditions, Patterns], NOT_EMPTY]
    """Maps conditions to the start of the findings, which is written `rule|rule: message details`.

    Each condition is a property of the link or of one symbol that the finding is about. `a|b` is
    either, and `!a` is not. With `anywhere`, a finding that is about no symbol, such as a crash,
    is matched against every symbol of the link."""


class BugFile(Record):
    linker: Name
    tried: Numbers
    """As in a file of known failures."""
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
        if is_called(name, file.linker)
        for title, bug in file.bugs.items()
        if toolchain.arch in (bug.arch or file.arch)
        and may_have(version, bug.versions or file.versions, file.tried)
    }


def suspects(bugs: Bugs, finding: Finding, circumstances: Circumstances) -> Iterator[str]:
    """The names of the bugs that explain the finding."""
    # A bug that refuses sound links may also stop an unsound one before its real error.
    rule = REFUSED if finding.rule == WRONG_REFUSAL else finding.rule
    details = finding.details_without_offset or finding.details
    text = " ".join(" ".join([finding.message, *details]).split())
    for name, bug in bugs.items():
        if any(
            any(_matches(pattern, rule, text) for pattern in patterns)
            and _hold(conditions, circumstances)
            for conditions, patterns in bug.signatures.items()
        ):
            yield name


def _matches(pattern: str, rule: str, text: str) -> bool:
    rules, _, start = pattern.partition(": ")
    return rule in rules.split("|") and fits(text, f"{start}{ANY}".split(ANY))


def _hold(conditions: str, circumstances: Circumstances) -> bool:
    link, symbols, all_symbols = circumstances
    if not symbols and _ANYWHERE in conditions.split():
        symbols = all_symbols
    return any(holds(conditions, {*link, *each, _ANYWHERE}) for each in symbols or [Properties()])
