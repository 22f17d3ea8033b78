"""Running the `linkspec` command as a user would, on specs and linkers that a test writes."""

import json
import sys
from typing import NamedTuple

from click.testing import CliRunner

from linkspec.cli.main import app

LINKSPEC = [sys.executable, "-m", "linkspec"]

WEAK_THEN_STRONG = """\
title: A strong definition replaces a weak one
sources:
  main.c: "int level(void); int main(void) { return level(); }"
  weak.c: "__attribute__((weak)) int level(void) { return 11; }"
  strong.c: "int level(void) { return 22; }"
"""
RESOLVES = WEAK_THEN_STRONG + "expect: {app: {resolves: {level: strong.o}}}\nrun: {exit: 22}\n"
DUPLICATE = """\
title: Two strong definitions do not link
sources:
  main.c: "int limit = 1; int main(void) { return limit; }"
  limit.c: "int limit = 2;"
expect: {app: {error: {kind: duplicate, symbol: limit}}}
"""


class Ran(NamedTuple):
    status: int
    text: str
    results: list

    @property
    def verdicts(self):
        return [result["verdict"] for result in self.results]

    @property
    def rules(self):
        return [finding["rule"] for result in self.results for finding in result["findings"]]


def invoke(*arguments):
    """In this process, which has imported LIEF already."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def run_specs(shop, specs, *options):
    """`specs` is one spec's text, or file names to texts."""
    (shop / "specs").mkdir(exist_ok=True)
    named = {"case.yaml": specs} if isinstance(specs, str) else specs
    shop.write({f"specs/{name}": text for name, text in named.items()})
    report = shop / "report.json"
    done = invoke("run", shop / "specs", "-j1", "--fresh", "--json", report, *options)
    return Ran(done.exit_code, done.output, json.loads(report.read_text())["results"])


def script(shop, body, name="my-ld"):
    """A linker that is a shell script. It is called as `-o OUTPUT ...`, so $2 is its output."""
    shop.write({name: f"#!/bin/sh\n{body}\n"})
    (shop / name).chmod(0o755)
    return str(shop / name)


def without(word):
    """A script's body: GNU ld, not told of one of its arguments."""
    return f'for a; do shift; [ "$a" = {word} ] || set -- "$@" "$a"; done; exec ld "$@"'
