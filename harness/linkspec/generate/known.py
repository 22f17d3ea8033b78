"""Recognising the user's known failures in generated links, whose names differ from the recorded.

The message alone would let one bug hide another, as many say only that a section is missing. So
the link must also have every option and every kind of symbol that the recorded case has.
"""

import glob
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from linkspec.generate.cause import Cause, Traits, traits_of_spec
from linkspec.known.matching import KnownSource, Toolchain, applies, is_path
from linkspec.report.signature import ANY, fits
from linkspec.run.behaviour_facts import RULE as BEHAVIOUR
from linkspec.shipped import SPECS
from linkspec.spec.address import JOIN
from linkspec.spec.discover import cases_in
from linkspec.spec.load import SpecError, load_spec


@dataclass(frozen=True)
class Known:
    lines: Sequence[tuple[str, Path, str, str]] = ()
    """Each recorded finding, with the folder and the name of its case, and its reason."""

    @classmethod
    def of(cls, sources: Sequence[KnownSource], toolchain: Toolchain) -> Self:
        lines = [
            (line, source.folder if source.folder and is_path(case) else SPECS, case, fault.reason)
            for source in sources
            for fault in source.known.faults
            if applies(fault, source.known, toolchain)
            for case, lines in fault.cases.items()
            # If there is another finding, a failed run is taken to follow from it.
            for line in [line for line in lines if not line.startswith(BEHAVIOUR)] or lines
        ]
        return cls(lines)

    def reason(self, cause: Cause, traits: Traits) -> str | None:
        for line, folder, case, reason in self.lines:
            if is_instance(line, cause) and any(own <= traits for own in _traits(folder, case)):
                return " ".join(reason.split())
        return None


@cache
def _traits(folder: Path, case: str) -> list[Traits]:
    """A case whose file has gone excuses nothing, since its conditions are unknown."""
    return list(_traits_of_cases(folder, case))


def _traits_of_cases(folder: Path, case: str) -> Iterator[Traits]:
    file, _, variants = case.partition(JOIN)
    pattern = "*".join(map(glob.escape, file.split("*"))) + ".yaml"
    for path in (folder / name for name in sorted(glob.glob(pattern, root_dir=folder))):
        for found in cases_in(path, path.parent):
            if not variants or fits(found.id.partition(JOIN)[2], variants.split("*")):
                with suppress(SpecError):
                    yield traits_of_spec(load_spec(found.path))


def is_instance(line: str, cause: Cause) -> bool:
    """Whether a line of a file of known failures is this cause, with other names and numbers."""
    rule, _, message = " ".join(line.split()).partition(": ")
    first, *others = message.split(" | ")
    output, colon, rest = first.partition(": ")
    said = [part for part in others if part.startswith(("it said: ", "stderr: "))]
    parts, wanted = [rest if colon and " " not in output else first, *said[:1]], cause.parts
    return rule == cause.rule and len(parts) == len(wanted) and all(map(_says, parts, wanted))


def _says(text: str, words: str) -> bool:
    if fits(text, words.split(ANY)):
        return True
    # The known line may itself be cut short.
    starts = (words[:end] for end, character in enumerate(words) if character == " ")
    literal = (start for start in starts if not start.endswith(ANY))
    return text.endswith(ANY) and any(fits(text[:-3].rstrip(), s.split(ANY)) for s in literal)
