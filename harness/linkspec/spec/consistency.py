"""Checks that a spec's keys, each valid alone, also make sense together.

Most of the errors are statements that nothing would ever check, and that would always pass.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from itertools import combinations
from pathlib import PurePosixPath

from linkspec.spec.document import Where
from linkspec.spec.format import Branch, Spec
from linkspec.spec.names import ARCHIVE_OPTIONS, START_OBJECT, stage_names
from linkspec.spec.values import Misstated, unknown


class FileKind(Enum):
    STAGE = "a compile stage's text"
    ARCHIVE = "an archive"
    OBJECT = "a compiled object"
    PARTIAL = "the output of a partial link"
    LINKED = "a linked file"


_WRITES = re.compile(
    r"(--?|/)(map|lldmap|out|pdb|implib|out-implib|output-def|dependency[-_](file|info)|reproduce"
    r"|why-extract|print-archive-stats|print-symbol-order|time-trace(-file)?)([=:](?P<name>.*))?",
    re.IGNORECASE,
)
_BYTES = ("contains", "lacks")
_TABLES = (*_BYTES, "sections", "symbols", "relocations")
FACTS_OF = {
    FileKind.STAGE: _BYTES,
    FileKind.ARCHIVE: _TABLES,
    FileKind.OBJECT: _TABLES,
    FileKind.PARTIAL: (*_TABLES, "header", "resolves", "members", "error"),
}
"""The facts that can be stated of each kind of file. A linked file takes every fact."""


def built_files(spec: Spec) -> dict[str, FileKind]:
    stages = (stage for name in spec.sources for stage in stage_names(name))
    kinds = {stage: FileKind.STAGE for stage in stages if stage not in spec.sources}
    kinds |= dict.fromkeys(spec.objects, FileKind.OBJECT)
    for output, arguments in spec.steps.items():
        is_partial = {"-r", "-i", "-Ur", "--relocatable", "-relocatable"} & set(arguments)
        linked = FileKind.PARTIAL if is_partial else FileKind.LINKED
        kinds[output] = FileKind.ARCHIVE if output.endswith(spec.ARCHIVES) else linked
        kinds |= dict.fromkeys(spec.by_products(output), FileKind.ARCHIVE)
    return kinds


def inconsistencies(spec: Spec) -> Iterator[Misstated]:
    yield from _clashes(spec)
    yield from _bad_steps(spec)
    kinds = built_files(spec)
    yield from _bad_statements(spec, spec, kinds, ())
    yield from _bad_outcome(spec, kinds, ())
    for index, branch in enumerate(spec.when):
        yield from _bad_statements(spec, branch, kinds, ("when", index))
        if not any(_bad_outcome(spec, kinds, ())):
            yield from _bad_outcome(spec.with_branches(branch), kinds, ("when", index))
    for (_, first), (index, second) in combinations(enumerate(spec.when), 2):
        if all(second.dialect.get(c, answer) == answer for c, answer in first.dialect.items()):
            yield from _bad_outcome(spec.with_branches(first, second), kinds, ("when", index))


def _clashes(spec: Spec) -> Iterator[Misstated]:
    """Find names that are used for two different files."""
    claims: list[tuple[str, str, Where]] = [(START_OBJECT, "the start-up object", ())]
    claims += [(name, f"the source {name}", ("sources", name)) for name in spec.sources]
    for name in spec.sources:
        if made := spec.object_of(name):
            claims.append((made, f"the object of {name}", ("sources", name)))
        stages = (stage for stage in stage_names(name) if stage in spec.stated_files)
        own = {*spec.sources, *spec.steps}
        claims += [(s, f"a stage of {name}", ("sources", name)) for s in stages if s not in own]
    claims += [(name, f"the output {name}", ("link", name)) for name in spec.steps]
    folders = {str(folder) for name, _, _ in claims for folder in PurePosixPath(name).parents}
    owners = dict.fromkeys(folders, "a folder")
    for name, owner, where in claims:
        if name in owners:
            where = where if spec.link or where[:1] != ("link",) else ("sources", name)
            yield Misstated(f"`{name}` would be both {owners[name]} and {owner}", *where)
        owners[name] = owner


def _bad_steps(spec: Spec) -> Iterator[Misstated]:
    if not spec.link and not spec.objects:
        yield Misstated("nothing to link: no name ends in .c, .cc, .s or .S", "sources")
    for name, source in spec.sources.items():
        if (spec.loader, spec.runtime) == ("musl", "libc") and name.endswith(".cc"):
            yield Misstated("musl-gcc has no C++ library; use `loader: glibc`", "sources", name)
        if source.cflags and not spec.object_of(name):
            yield Misstated(
                f"`{name}` is not compiled, so it takes no flags", "sources", name, "cflags"
            )
    outcomes: tuple[Spec | Branch, ...] = (spec, *spec.when)
    must_fail = {name for each in outcomes for name, facts in each.expect.items() if facts.error}
    there = [*spec.sources, *spec.objects]
    for output, arguments in spec.link.items():
        is_archive = output.endswith(spec.ARCHIVES)
        if not arguments and not is_archive:
            yield Misstated("a link needs inputs", "link", output)
        for name in _written(arguments):
            if name.startswith("/") or ".." in name.split("/"):
                complaint = f"`{name}` would be written outside the build folder"
                yield Misstated(complaint, "link", output)
        for word in arguments:
            if word.partition("=")[0] in ("-o", "--output"):
                yield Misstated(f"the key names the output; leave out `{word}`", "link", output)
            elif str(PurePosixPath(word)) in there or word in ARCHIVE_OPTIONS:
                continue
            elif is_archive or (_names_an_input(word) and output not in must_fail):
                yield Misstated(unknown("file", word, there), "link", output)
        there += (output, *spec.by_products(output))


def _written(arguments: Sequence[str]) -> Iterator[str]:
    """Yield the other files, such as a map, that a link's options ask it to write."""
    for word, following in zip(arguments, (*arguments[1:], ""), strict=False):
        if found := _WRITES.fullmatch(word):
            takes_next = found["name"] is None and word.startswith("-")
            yield following if takes_next else found["name"] or ""
        elif re.match(r"-o[./]", word):
            yield word[2:]


def _names_an_input(word: str) -> bool:
    return word.endswith(".o") and not word.startswith(("-", "/", "@", ":"))


def _bad_statements(
    spec: Spec, outcome: Spec | Branch, kinds: Mapping[str, FileKind], where: Where
) -> Iterator[Misstated]:
    for name, facts in outcome.expect.items():
        if name not in kinds:
            complaint = f"nothing builds it: {unknown('file', name, kinds)}"
            yield Misstated(complaint, *where, "expect", name)
            continue
        possible = {*FACTS_OF.get(kinds[name], facts.model_fields_set)}
        if kinds[name] is FileKind.OBJECT:
            possible.update(spec.OBJECT_FACTS)
        for fact in facts.model_fields_set - possible:
            complaint = f"`{fact}` cannot be stated of {name}, which is {kinds[name].value}"
            yield Misstated(complaint, *where, "expect", name, fact)
    if outcome.run is None:
        return
    files = [*spec.sources, *spec.objects, *spec.steps]
    sonames = {word.rpartition("=")[2] for words in spec.steps.values() for word in words}
    for library, stand_in in outcome.run.replace.items():
        for name in ({library} - sonames | {stand_in} - {"absent"}) - set(files):
            yield Misstated(unknown("file", name, files), *where, "run", "replace", library)


def _bad_outcome(spec: Spec, kinds: Mapping[str, FileKind], where: Where) -> Iterator[Misstated]:
    """Check the outcome that one linker is held to. `spec` has its `when` branches merged in."""
    last = list(spec.steps)[-1]
    for name, facts in spec.expect.items():
        if not facts.error or name not in spec.steps:
            continue
        if name != last:
            complaint = f"{name} must fail, so it must be the last step; {last} comes after it"
            yield Misstated(complaint, *where, "expect", name, "error")
        elif spec.run:
            yield Misstated(f"{name} must fail to link, so it cannot run", *where, "run")
        if others := sorted(facts.model_fields_set - {"error"}):
            complaint = f"a link that fails has no output to check `{others[0]}` on"
            yield Misstated(complaint, *where, "expect", name, others[0])
    if spec.run and kinds[last] is not FileKind.LINKED:
        complaint = f"the last output is run, and {last} is {kinds[last].value}"
        yield Misstated(complaint, *where, "run")
    if spec.run and spec.run.board:
        for key in sorted(spec.run.model_fields_set - {"board", "exit", "stdout"}):
            yield Misstated(
                f"a board has no kernel or loader, so `{key}` does not apply", *where, "run", key
            )
    if spec.run and spec.run.exit is not None and spec.run.signal:
        yield Misstated("a program ends by `exit` or by `signal`, not both", *where, "run")
