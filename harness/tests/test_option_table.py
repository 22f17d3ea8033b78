"""The table of options, held against what the real linkers say of themselves."""

import re
import subprocess
from collections import Counter, deque
from dataclasses import fields
from pathlib import Path

import pytest

from linkmodel.link.options.command import Command, Input
from linkmodel.link.options.spelling import ARITIES, Arity, spellings_of, take_option
from linkmodel.link.options.table import TOPICS
from linkspec.options_page import options_page

ROWS = [row for topic in TOPICS.values() for row in topic]
LINKERS = (
    *("ld.bfd", "ld.bfd-2.46", "ld.gold", "ld.lld-14", "ld.lld-19", "ld.lld-22"),
    *("ld.mold", "ld.mold-2.40", "aarch64-linux-gnu-ld.bfd", "riscv64-linux-gnu-ld.bfd"),
    "arm-none-eabi-ld.bfd",
)
# The help shows these without the value that the linker takes, or the other way round.
MISPRINTED = {"O", "sort-section", "export-dynamic-symbol", "in-implib", "vfp11-denorm-fix"}
MISPRINTED |= {"Tdata", "Ttext", "dT", "dynamic-list", "export-dynamic-symbol-list", "run"}
MISPRINTED |= {"lto-pgo-warn-mismatch"}


def listed_options(text):
    """Each option's words, and whether the help shows a value that cannot be left out."""
    text = re.sub(r"(?ms)^(i386pep?|\w+-pe\w*): *$.*?(?=^\S)", "", text)  # Those for Windows.
    for line in re.findall(r"(?m)^ {2,4}(-\S.*)", text):
        usage = re.split(r" {2,}|\t| (?=[A-Z][a-z])| (?=\([A-Za-z])", line)[0]
        for each in re.split(r", (?=-)", usage):
            found = re.match(r"(-z )?((?:\[no-\]|[^\s=<\[])+)(.*)", each)
            keyword, name, rest = found[1], found[2], found[3].strip()
            if "{" in name:  # x86-64-{baseline|v[234]}
                name, rest = "x86-64-v2", ""
            for spelling in {name.replace("[no-]", no) for no in ("", "no-")}:
                yield bool(keyword), spelling, bool(rest) and not rest.startswith("[=")


def test_the_help_is_read():
    text = "  -e A, --entry A Set it\n  --[no-]x  X\n  -z y=N  Y\n  --z [=S]  Z\ni386pe: \n  --w\n."
    assert sorted(listed_options(text)) == [
        *((False, "--entry", True), (False, "--no-x", False), (False, "--x", False)),
        *((False, "--z", False), (False, "-e", True), (True, "y", True)),
    ]


@pytest.mark.parametrize("linker", [pytest.param(x, marks=pytest.mark.needs(x)) for x in LINKERS])
def test_every_option_of_a_linker_is_in_the_table_with_its_arity(linker):
    text = subprocess.run([linker, "--help"], capture_output=True, text=True, check=True).stdout
    listed, wrong = set(listed_options(text)), []
    assert len(listed) > 150
    for is_keyword, word, needs_value in listed:
        name = f"z:{word}" if is_keyword else word.lstrip("-")
        arity = ARITIES.get(name)
        if arity is None:
            wrong.append(f"{name} is missing")
        elif name not in MISPRINTED and arity is (Arity.NONE if needs_value else Arity.REQUIRED):
            wrong.append(f"{name} has the wrong arity")
        elif not is_keyword and name != "z":
            assert take_option(word, deque(["1"]), bool).name == name
    assert sorted(wrong) == []


def test_no_spelling_is_in_two_rows():
    counts = Counter(each.rstrip("[=?]*") for row in ROWS for each in spellings_of(row))
    assert [name for name, count in counts.items() if count > 1] == []


def test_every_row_sets_fields_that_exist():
    known = {field.name for kind in (Command, Input) for field in fields(kind)}
    assert {field for row in ROWS for field in row.settings} <= known


def test_the_page_is_up_to_date():
    page = Path(__file__).parents[2] / "docs/reference/options.md"
    command = "python -m linkspec.options_page > docs/reference/options.md"
    assert page.read_text() == options_page(), f"run: {command}"
