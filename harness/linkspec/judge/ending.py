"""How a link ended, held against how it had to end.

A linker may word its errors as it likes, so nothing here reads them, except to see whether a
refusal names the symbol at fault.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from linkmodel.formats.elf.read import demangle
from linkmodel.link.errors import LinkError, LinkFailed
from linkmodel.link.plan import Plan
from linkspec.results import Finding, Observations
from linkspec.toolchain.process import Finished

_QUOTED_LINES = 4
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_TEMPORARY_FOLDER = re.compile(r"(?<![\w.])/(?:[^\s/:'`\"]+/)+")


@dataclass(frozen=True)
class Ending:
    seen: Observations = field(default_factory=Observations)
    has_output: bool = False
    """The link was sound and succeeded, so its output is to be audited."""
    excused: str | None = None
    """The doubt that made a refusal acceptable."""


def check_ending(
    prediction: Plan | LinkFailed,
    finished: Finished,
    wrote_output: bool,
    unknown_options: Callable[[], Sequence[str]] = tuple,
) -> Ending:
    """`unknown_options` asks the linker which of the link's options it lacks. That takes control
    links, so it is called only after a refusal."""
    errors = prediction.errors
    if finished.status is None:
        return _broken("link.ends-cleanly", f"the linker {finished.ending}", quote(finished))
    if finished.status == 0:
        if errors:
            return Ending(Observations(_accepted(errors)))
        if not wrote_output:
            message = "the linker exited with 0 but wrote no output"
            return _broken("link.sound-link-succeeds", message, quote(finished))
        return Ending(has_output=True)
    if unknown := unknown_options():
        reason = f"the linker does not take {', '.join(unknown)}"
        return Ending(Observations(unchecked_facts=[reason]))
    if errors:
        return Ending()
    assert isinstance(prediction, Plan)
    if prediction.permitted_errors:
        return Ending(excused=prediction.permitted_errors[0].message)
    if prediction.command.fatal_warnings:
        reason = "the link was refused under --fatal-warnings, and a linker may warn of anything"
        return Ending(Observations(unchecked_facts=[reason]))
    message = f"a sound link was refused: the linker {finished.ending}"
    return _broken("link.sound-link-succeeds", message, quote(finished))


def names_symbol(finished: Finished, symbol: str, file_names: Iterable[str]) -> bool:
    """As a whole word, mangled or not. `main.o` and `.text.main` do not name `main`."""
    text = _COLOUR.sub("", finished.text)
    bare = symbol.partition("@")[0]
    spellings = {bare, demangle(bare)}
    for name in sorted(set(file_names) - spellings, key=len, reverse=True):
        text = re.sub(_whole_word(name, before=r"[\w$]"), " ", text) if name else text
    # Demanglers differ in where they put spaces: `char const*`, `char const *`, `> >`.
    patterns = (_whole_word(spelling, before=r"[\w$./]|\w-") for spelling in spellings)
    return any(re.search(pattern, text) for pattern in patterns)


def _whole_word(word: str, before: str) -> str:
    body = " ?".join(map(re.escape, re.findall(r"\w+|\S", word)))
    start = "".join(f"(?<!{context})" for context in before.split("|"))
    return rf"{start}{body}(?![\w$/]|[.-]\w)"


def _accepted(errors: Sequence[LinkError]) -> list[Finding]:
    """One finding a rule, however many symbols break it."""
    by_rule: dict[str, list[str]] = {}
    for error in errors:
        by_rule.setdefault(error.rule, []).append(error.message)
    findings = []
    for rule, messages in by_rule.items():
        first, *details = messages[0].splitlines()
        details += [f"and {len(messages) - 1} more like it"] * (len(messages) > 1)
        findings.append(Finding(rule, f"the link should have been refused: {first}", (*details,)))
    return findings


def _broken(rule: str, message: str, details: tuple[str, ...]) -> Ending:
    return Ending(Observations([Finding(rule, message, details)]))


def quote(finished: Finished) -> tuple[str, ...]:
    """The linker's first lines, without the folders that differ from run to run."""
    lines = _TEMPORARY_FOLDER.sub("", _COLOUR.sub("", finished.text)[:4096]).splitlines()
    if len(lines) > _QUOTED_LINES:  # Warnings must not crowd out the error.
        lines.sort(key=lambda line: "warning:" in line)
    return tuple(f"it said: {line[:200]}" for line in lines if line.strip())[:_QUOTED_LINES]
