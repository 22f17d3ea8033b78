"""The list of linker bugs in bugs/. Run as a program, this prints docs/reference/bugs.md."""

from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from linkspec.known.format import Cpus
from linkspec.spec.document import read_document
from linkspec.spec.load import read_text, validate
from linkspec.spec.values import Name, Names, Record
from linkspec.toolchain.versions import in_range

ROOT = Path(__file__).parents[2]
BUGS = ROOT / "bugs"
FOUND = Path(__file__).with_name("found")
"""The specs of the generated bugs that no shipped spec shows."""


class Linker(NamedTuple):
    title: str
    current: str
    """A bug is current if it was seen in this version or a later one, and not seen fixed."""
    commands: dict[str, str]
    """By version, oldest first."""
    is_deprecated: bool = False


LINKERS = {
    "bfd": Linker("GNU ld", "2.46", {"2.40": "ld.bfd", "2.46": "ld.bfd-2.46"}),
    "lld": Linker("lld", "22", {"14": "ld.lld-14", "19": "ld.lld-19", "22": "ld.lld-22"}),
    "mold": Linker("mold", "2.42", {"1.10": "ld.mold", "2.40": "ld.mold-2.40"}),
    "gold": Linker("gold", "1.16", {"1.16": "ld.gold"}, is_deprecated=True),
}


class Entry(Record):
    """One cause in a linker's code, whatever number of symptoms it has."""

    what: Name
    cpus: Cpus
    """Where it was seen."""
    since: Name | None = None
    """The first version that has it, if that is later than those that the tests can install."""
    newest: Name
    """The newest version that was seen to have it."""
    fixed: Name | None = None
    """The first later version that was seen to lack it."""
    reach: Literal["c", "c++", "assembly", "untried"] = "untried"
    deliberate: Name | None = None
    """Why it is not a bug after all: it is meant, or it harms nothing."""
    audit_misses: Name | None = None
    """Why `linkspec audit` cannot see what its script shows."""
    specs: Names = ()
    """The shipped specs that show it."""
    generated: Names = ()
    """Its names in corpus/expectations/generated/."""

    @property
    def has_script(self):
        return self.reach in ("c", "c++") and not self.deliberate


@cache
def entries_of(linker):
    path = BUGS / f"{linker}.yaml"
    document = read_document(path, read_text(path))
    return {
        name: validate(Entry, data, path, document, (name,)) for name, data in document.data.items()
    }


GROUPS = (
    "Current, and reached from C or C++",
    "Current, and not reached from C or C++",
    "Fixed, or last seen in an older version",
    "Deliberate or harmless",
)
COUNTED = GROUPS[0]


def version_of(text):
    return tuple(map(int, text.split(".")))


def group_of(linker, entry):
    counted, unreached, older, deliberate = GROUPS
    if entry.deliberate:
        return deliberate
    if entry.fixed or not in_range(version_of(entry.newest), f">={LINKERS[linker].current}"):
        return older
    return counted if entry.has_script else unreached


def members(linker, group):
    return {name: e for name, e in entries_of(linker).items() if group_of(linker, e) == group}


def headline_count():
    maintained = (name for name, linker in LINKERS.items() if not linker.is_deprecated)
    return sum(len(members(name, COUNTED)) for name in maintained)


HEAD = """\
# Bugs in linkers

**{count} bugs** of GNU ld, lld and mold are current and can be reached from C or C++. A bug is
current if it was seen in GNU ld 2.46, lld 22, mold 2.42 or a later version, and was not seen fixed.
GNU ld 2.47.50 is the development snapshot of 21 October 2026 in Debian testing. gold is deprecated,
so its bugs are listed but not counted.

{summary}

Each entry is one cause, as far as its symptoms and the linker's source tell. The triage is
model-made, and no entry has been reported to its linker's authors or checked against all of their
open reports. linkspec still reports a deliberate or harmless entry wherever the output breaks a
rule: such an entry is only left out of the count.

A bug that can be reached from C or C++ has a script that shows it without linkspec. The script
exits with 1 if the bug shows, with 0 if it does not, and with 125 if it cannot tell, so it also
serves `git bisect run`. A spec shows what linkspec says of the bug:

    sh bugs/bfd/second-weak-alias.sh ld.bfd
    linkspec run specs/copies/aliases.yaml --linker ld.bfd --strict

*Seen in* gives the newest version that was seen to have the bug, and the CPUs on which it was seen.
*Input* is `C` or `C++` if a script reaches the bug from that language, `assembly` if it needs
assembly or an edited object, and `untried` if that is not settled.

`python harness/tests/bug_list.py > docs/reference/bugs.md` makes this page from
[`bugs/`](../../bugs). `pytest -m campaign harness/tests/test_bug_list.py` runs each script with the
faulty linker, with a sound one, and under `linkspec audit`.
"""


def table(rows):
    header, *body = (f"| {' | '.join(map(str, row))} |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *body])


def spec_links(linker, entry):
    paths = {name: ROOT / "specs" / f"{name.partition('+')[0]}.yaml" for name in entry.specs}
    paths |= {p.stem: p for name in entry.generated for p in FOUND.glob(f"{linker}*/{name}.yaml")}
    return ", ".join(f"[{name}](../../{path.relative_to(ROOT)})" for name, path in paths.items())


def row(linker, name, entry):
    title = f"[{name}](../../bugs/{linker}/{name}.sh)" if entry.has_script else name
    what = entry.what
    if entry.deliberate:
        what += f" **Not counted:** {entry.deliberate}"
    if entry.audit_misses:
        what += f" **An audit misses it:** {entry.audit_misses}"
    seen = f"{entry.newest} ({', '.join(entry.cpus)})"
    if entry.fixed:
        seen += f"; fixed in {entry.fixed}"
    reach = entry.reach.upper() if entry.reach in ("c", "c++") else entry.reach
    return title, " ".join(what.split()).replace("|", r"\|"), seen, reach, spec_links(linker, entry)


def bugs_page():
    counts = [
        (linker.title, *(len(members(name, group)) for group in GROUPS))
        for name, linker in LINKERS.items()
    ]
    summary = table([("Linker", *GROUPS), *counts])
    parts = [HEAD.format(count=headline_count(), summary=summary).rstrip()]
    for linker, about in LINKERS.items():
        parts.append(f"## {about.title}")
        for group in GROUPS:
            if rows := [row(linker, *each) for each in members(linker, group).items()]:
                header = ("Bug", "What goes wrong", "Seen in", "Input", "Specs")
                parts += [f"### {group}", table([header, *rows])]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    print(bugs_page(), end="")
