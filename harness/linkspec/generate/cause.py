"""Telling failures apart, by their rule and by their message without its names and numbers.

One bug usually gives several findings. Those about the same symbol are taken to have one cause.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from linkspec.report.signature import ANY, signature
from linkspec.results import Finding
from linkspec.run.behaviour_facts import RULE as BEHAVIOUR
from linkspec.spec.format import Spec

# The names in assembly scenarios, and those in programs, which end in the number of their feature.
_SYMBOL = r"\b(?:__wrap_|__real_)?(?:fn|var|tls|abs)\d|\b\w*_f\d+"
_NAMES_AND_NUMBERS = re.compile(
    rf"(?:{_SYMBOL})\w*(@+\w+)?|\b(use|many|größe|text|half)_\w+|_ZN\w+(@+V\d)?"  # Symbols
    r"|__st(art|op)_set|\bV\d\b"
    r"|\blib\w+\.(so|a)(\(\w+\.o\))?|[\w-]+\.(o|cc?)\b|\b(app|main)\b"  # Files
    r"|(?<!\w)\.[a-z][\w.]*"  # Sections
    r"|-?\b0x(\.\.\.|[0-9a-f]+)|(?<![\w.])-?\d[\d,]*\b"
)
_SITE = re.compile(r"(?:<LTO object )?\S+\+0x[0-9a-f]+ .*\((R_\w+)\)")
_OUTPUT = re.compile(r"^(app|[\w-]+\.o|lib\w+\.so): ")
_SPEAKER = re.compile(r"^it said: (\S+: )?")
_ERROR = re.compile("error|fatal")
# These rules are so wide that the type of relocation is what tells their bugs apart.
_BY_TYPE = ("relocation.", "got.", "plt.")
_ANY_SITE = f"{ANY}+{ANY}(R_{ANY})"
OPTION = re.compile(r"(?<!\S)(?:-z [\w-]+|-[\w-]+)")
_USUAL_OPTIONS = re.compile(r"-(pie|static|soname|[lL].*)")
_SYMBOL_TRAITS = {  # As C and as assembly spell them.
    "ifunc": r"ifunc|gnu_indirect_function",
    "tls": r"__thread|tls_object|awT|[@:%]\w*(tpoff|tprel|tls)",
    "common": r"-fcommon|\.comm\b",
    "version": r"symver",
    "protected": r"protected",
    "hidden": r"hidden|internal",
}

Traits = frozenset[str]
"""A spec's options and kinds of symbol, except the usual ones. They tell similar bugs apart."""


class Cause(NamedTuple):
    rule: str
    words: str
    """`...` stands where a name or a number was."""
    bug: str = ""
    """The name of the known bug that explains it."""
    is_set_aside: bool = False
    """It is one of the user's known failures."""

    @property
    def parts(self) -> list[str]:
        return self.words.split(" | ")

    @property
    def loosely(self) -> "Cause":
        """What shrinking must preserve. The relocation type may change to a simpler one."""
        if self.bug:
            return self._replace(words="")
        return self._replace(words=_ANY_SITE) if self.words.startswith(f"{ANY}+") else self


def cause_of(finding: Finding) -> Cause:
    message = _OUTPUT.sub("", finding.message)
    if site := _SITE.fullmatch(message):
        by_type = finding.rule.startswith(_BY_TYPE)
        return Cause(finding.rule, f"{ANY}+{ANY}({site[1]})" if by_type else _ANY_SITE)
    first, *others = signature(replace(finding, message=message), quoting=False).split(" | ")
    # What the linker or the loader said tells one refusal from another.
    said = [part for part in others if part.startswith("stderr: ")]
    if finding.rule == "link.sound-link-succeeds":
        lines = [_SPEAKER.sub("", line) for line in finding.details]
        lines.sort(key=lambda line: (not _ERROR.search(line), "warning" in line))
        said = [f"it said: {ANY}{' '.join(line.split())}{ANY}" for line in lines]
    words = _NAMES_AND_NUMBERS.sub(ANY, " | ".join([first.partition(": ")[2], *said[:1]]))
    if "should have been refused" in words:
        words = re.sub(r"R_\w+", ANY, words)
    return Cause(finding.rule, re.sub(r"\.\.\.((\W|and in)*\.\.\.)+", ANY, words))


def causes(findings: Sequence[Finding]) -> list[Cause]:
    """One for each rule. A finding is left out if it seems to follow from an earlier one."""
    found: list[Cause] = []
    named: set[str] = set()
    for finding in findings:
        symbols = set(re.findall(_SYMBOL, " ".join((finding.message, *finding.details))))
        is_symptom = found and (finding.rule == BEHAVIOUR or symbols & named)
        if not is_symptom and all(cause.rule != finding.rule for cause in found):
            found.append(cause_of(finding))
        named |= symbols
    return found


def traits_of(links: Iterable[str], sources: Iterable[str]) -> Traits:
    """`links` has the arguments of each link, and `sources` the sources and their flags."""
    found = (option for words in links for option in OPTION.findall(words))
    text = "\n".join(sources)
    return frozenset(
        [option for option in found if not _USUAL_OPTIONS.fullmatch(option)]
        + [name for name, spellings in _SYMBOL_TRAITS.items() if re.search(spellings, text)]
    )


def traits_of_spec(spec: Spec) -> Traits:
    texts = (source.content().decode(errors="replace") for source in spec.sources.values())
    flags = (flag for source in spec.sources.values() for flag in source.cflags)
    return traits_of(map(" ".join, spec.steps.values()), [*texts, *flags, *spec.cflags])
