"""A small rubric of an instructor's own, and `linkspec grade` run on it as a user would."""

import csv
import json
from typing import NamedTuple

from bench import invoke

VARY = "vary: {names: [level], numbers: {A: 1000000..999999999}}\n"
MAIN = '  main.c: "int level(void); int main(void) { return level() == A ? 42 : 1; }"\n'
STRONG = '"int level(void) { return A; }"\n'
WEAK = '"__attribute__((weak)) int level(void) { return 7; }"\n'
RUNS = "run: {exit: 42}\n"

SPECS = {
    "call.yaml": f"title: A call\n{VARY}sources:\n{MAIN}  a.c: {STRONG}{RUNS}",
    "strong.yaml": f"title: Strong wins\n{VARY}sources:\n{MAIN}  a.c: {WEAK}  b.c: {STRONG}{RUNS}",
    "twice.yaml": f"title: Defined twice\n{VARY}sources:\n{MAIN}  a.c: {STRONG}  b.c: {STRONG}"
    "expect: {app: {error: {kind: duplicate, symbol: level}}}\n",
    "secret.yaml": f"title: Secret\n{VARY}sources:\n{MAIN}  a.c: {WEAK}  unseen.c: {STRONG}{RUNS}",
}
HEAD = "format: 1\ncflags: -fno-asynchronous-unwind-tables -fcf-protection=none\n"
RUBRIC = f"""\
{HEAD}title: Lab
stages:
  basics:
    cases:
      - call.yaml
  names:
    needs: call
    cases:
      - {{spec: strong.yaml, points: 2}}
      - {{spec: twice.yaml, points: 4, twin: call}}
  extras:
    hidden: true
    cases:
      - {{spec: secret.yaml, points: 8}}
"""


def write_rubric(shop, text=RUBRIC, **specs):
    shop.write({"lab.yaml": text, **SPECS, **{f"{name}.yaml": s for name, s in specs.items()}})
    return shop / "lab.yaml"


class Graded(NamedTuple):
    status: int
    text: str
    out: object

    @property
    def submissions(self):
        report = json.loads((self.out / "grades.json").read_text())
        return {submission["name"]: submission for submission in report["submissions"]}

    @property
    def scores(self):
        return {name: submission["score"] for name, submission in self.submissions.items()}

    @property
    def rows(self):
        with (self.out / "grades.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    def cases(self, name):
        return {case["id"]: case for case in self.submissions[name]["cases"]}


def grade(shop, *arguments, rubric=None):
    out = shop / "out"
    done = invoke("grade", rubric or shop / "lab.yaml", *arguments, "--out", out, "-j2")
    return Graded(done.exit_code, done.output, out)
