"""Writes every generated file: the pages of docs/reference/ and the two JSON Schemas."""

import click
import yaml

from bench import invoke
from bug_list import ROOT, bugs_page, table
from linkmodel.link.variance.dialect import CHOICES
from linkspec.cli.main import app
from linkspec.options_page import options_page
from linkspec.rules_page import exemptions_page, rules_page, specs_by_rule

PROBED = ROOT / "docs/reference/probed"
"""What `linkspec probe` printed for each linker, without the comments."""

COMMANDS_HEAD = """\
# Commands

This page has the `--help` of every command. `python harness/tests/reference_pages.py` makes it.
"""
DIALECTS_HEAD = """\
# Dialect choices

These are the choices on which [sound linkers differ](../dialects.md). Each answer is followed by
the linkers that give it, on x86-64 unless the choice is for another CPU. A linker that is missing
from a row could not be probed for it, or was not tried on that CPU. `bfd` is GNU ld. bfd 2.46 and
mold 2.40 are conda-forge's builds and the others are Debian's. `rpath-tag` depends on how GNU ld
was configured.

`python harness/tests/reference_pages.py` makes this page from
[the choices](../../model/linkmodel/link/variance/dialect.py) and from
[what `linkspec probe` printed](probed).
"""


def commands_page():
    parts = [COMMANDS_HEAD]
    top = click.Context(app, info_name=app.name, terminal_width=100, **app.context_settings)
    for name, command in app.commands.items():
        text = click.Context(command, top, name).get_help()
        parts.append(f"## linkspec {name}\n\n```text\n{text}\n```\n")
    return "\n".join(parts)


def probed_answers():
    files = sorted(PROBED.glob("*.yaml"))
    return {file.stem.replace("-", " "): yaml.safe_load(file.read_text()) for file in files}


def dialects_page():
    probed, rows = probed_answers(), [("Choice", "Question", "Answers")]
    for name, choice in CHOICES.items():
        answers = []
        for answer in choice.answers:
            linkers = [linker for linker, own in probed.items() if own.get(name) == answer]
            answers.append(f"`{answer}`: {', '.join(linkers) or 'none of these'}")
        only = f" ({choice.arch} only)" if choice.arch else ""
        question = choice.question.replace("_", r"\_")
        rows.append(
            (f"[`{name}`](../../specs/dialect/{name}.yaml){only}", question, "<br>".join(answers))
        )
    return f"{DIALECTS_HEAD}\n{table(rows)}\n"


GENERATED = {
    "docs/reference/bugs.md": bugs_page,
    "docs/reference/commands.md": commands_page,
    "docs/reference/dialects.md": dialects_page,
    "docs/reference/exemptions.md": exemptions_page,
    "docs/reference/options.md": options_page,
    "docs/reference/rules.md": lambda: rules_page(specs_by_rule()),
    "specs/spec.schema.json": lambda: invoke("schema").output,
    "corpus/rubrics/rubric.schema.json": lambda: invoke("schema", "--rubric").output,
}

if __name__ == "__main__":
    for path, make in GENERATED.items():
        (ROOT / path).write_text(make())
