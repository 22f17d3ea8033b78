"""Calling `linkspec audit` in a test's folder, in this process, which has loaded LIEF already."""

import contextlib
import json
import shlex
from typing import NamedTuple

import lief  # noqa: F401
from click.testing import CliRunner

from linkspec.cli.main import app

SOUND = "start.o main.o level.o -o app"
"""A link of the objects of the fixture `built`."""


class Audited(NamedTuple):
    status: int
    text: str
    results: list[dict]
    build: dict

    @property
    def verdicts(self):
        return {result["id"]: result["verdict"] for result in self.results}

    @property
    def rules(self):
        return [finding["rule"] for result in self.results for finding in result["findings"]]


def audit(shop, arguments):
    report = shop.folder.with_suffix(".json")
    report.unlink(missing_ok=True)
    words = ["audit", "-j1", "--json", str(report), *shlex.split(arguments)]
    with contextlib.chdir(shop.folder):
        done = CliRunner().invoke(app, words, catch_exceptions=False)
    written = json.loads(report.read_text()) if report.exists() else {"results": [], "builds": [{}]}
    return Audited(done.exit_code, done.output, written["results"], *written["builds"])


def script(shop, name, text):
    (shop / name).parent.mkdir(exist_ok=True)
    shop.write({name: f"#!/bin/sh\n{text}\n"})
    (shop / name).chmod(0o755)


def build(shop, text, options=""):
    script(shop, "build", f"set -e\n{text}")
    return audit(shop, f"{options} -- ./build")
