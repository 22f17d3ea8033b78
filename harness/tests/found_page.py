"""Prints docs/found.md: the bugs that generated links have shown, each with its spec."""

from pathlib import Path

from linkspec.generate.bugs import FOLDER, load_bugs

FOUND = Path(__file__).with_name("found")
HEAD = """\
# Bugs that generated links have shown

[`linkspec fuzz`](fuzzing.md) met these in Debian 12's linkers on x86-64. Each name leads to a spec
that fails its linker and not the model. The triage is model-made, and none has been reported to its
linker's authors. Two entries may be one bug in the linker's code.

This page is made from [`corpus/expectations/generated/`](../corpus/expectations/generated) by
`python harness/tests/found_page.py > docs/found.md`.
"""


def found_page():
    lines = [HEAD]
    for path in sorted(FOLDER.glob("*.yaml")):
        file, (folder,) = load_bugs(path), FOUND.glob(f"{path.stem}*")
        lines += [f"## {file.linker} {file.versions}\n", "| Bug | What goes wrong |", "|---|---|"]
        for name, bug in file.bugs.items():
            spec = f"harness/tests/found/{folder.name}/{name}"
            spec = f"specs/{bug.case.partition('+')[0]}" if bug.case else spec
            lines.append(f"| [{name}](../{spec}.yaml) | {' '.join(bug.reason.split())} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(found_page(), end="")
