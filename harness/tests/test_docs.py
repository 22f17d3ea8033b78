"""The manual agrees with the product: its links, paths, options, keys and examples."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from bench import LINKSPEC, invoke, run_specs, script
from bug_list import ROOT
from linkmodel.link.variance.dialect import CHOICES
from linkspec.cli.main import app
from linkspec.known.format import Fault, KnownFile
from linkspec.rules import RULES
from linkspec.toolchain.host import HOST_ARCH
from reference_pages import GENERATED, probed_answers

DOCS = ROOT / "docs"
MANUAL = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", *sorted(DOCS.glob("reference/*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
EXAMPLES = {"specs/segments/debug-entry.yaml", "structure.debug-entry"}
"""What CONTRIBUTING.md tells its reader to add."""


def found_in(pages, pattern):
    return [(page, found) for page in pages for found in re.findall(pattern, page.read_text())]


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_and_anchor_resolves():
    links = found_in(PAGES, r"\]\((?!https?:)([^)\s]+)\)")
    assert len(links) > 500
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {ROOT / link for _, link in found_in(MANUAL[:1], r"\]\((\S+?\.md)\)")}
    assert set(PAGES[1:]) - listed == set()


def test_every_path_that_the_manual_names_exists():
    folders = "benchmarks|bugs|corpus|docs|harness|model|specs"
    paths = found_in(MANUAL, rf"(?<![\w/.-])(?:{folders})/[\w/.-]*[\w/]")
    assert len(paths) > 50
    real = {path for _, path in paths if not re.search("[A-Z]{3}", path)} - EXAMPLES
    assert [path for path in real if not (ROOT / path).exists()] == []


def test_every_page_that_the_source_names_exists():
    files = [
        path
        for folder in ("benchmarks", "corpus", "harness", "model", "specs")
        for suffix in ("py", "h", "toml")
        for path in (ROOT / folder).rglob(f"*.{suffix}")
    ]
    named = found_in(files, r"(?<![\w/])docs/[\w/-]+\.md")
    assert [(file.name, page) for file, page in named if not (ROOT / page).exists()] == []


def test_the_reading_order_and_the_lessons_name_real_modules_and_specs():
    model, page = ROOT / "model/linkmodel", DOCS / "reading-the-model.md"
    assert len(re.findall(r"[^\s|]+", page.read_text())) <= 700
    files = [page, *model.glob("link/**/*.py")]
    specs = found_in(files, r"`linkspec explain ([^`]+)`")
    assert len(specs) > 30
    assert [name for _, name in specs if not (ROOT / f"specs/{name}.yaml").exists()] == []

    # A module names another from the model's root, or from a folder that they share.
    paths = found_in(files, r"`(\w[\w/]*(?:\.py|/))`")
    assert len(paths) > 80
    missing = [
        (file.name, path)
        for file, path in paths
        if not any((folder / path).exists() for folder in (model, *file.parents))
    ]
    assert missing == []


def test_the_manual_names_only_real_rules_and_dialect_answers():
    areas = "|".join({rule.partition(".")[0] for rule in RULES})
    rules = {rule for _, rule in found_in(MANUAL, rf"`((?:{areas})\.[a-z-]{{4,}})`")}
    assert rules - set(RULES) - EXAMPLES == set()
    answers = [pair for _, pair in found_in([DOCS / "dialects.md"], r"`([a-z-]+): ([a-z]+)`")]
    answers += [pair for dialect in probed_answers().values() for pair in dialect.items()]
    assert [(c, answer) for c, answer in answers if answer not in CHOICES[c].answers] == []


def test_the_manuals_commands_use_only_real_options():
    examples = found_in(MANUAL, r"(?m)(?:^ +|\$ |`|= )linkspec (\w+)((?:\\\n|[^`|;#\n])*)")
    assert len(examples) > 50
    for page, (command, rest) in examples:
        options = {name for option in app.commands[command].params for name in option.opts}
        own_words = re.sub(r"'.*?'|\".*?\"", "", rest).partition(" -- ")[0]
        assert set(re.findall(r" (--[\w-]+|-\w)", own_words)) <= options, (page.name, rest)


@pytest.mark.parametrize("path", ["docs/reference/commands.md", "docs/reference/dialects.md"])
def test_the_pages_of_commands_and_dialect_choices_are_current(path):
    if HOST_ARCH != "x86_64":
        pytest.skip("the help names the host's CPU")
    assert GENERATED[path]() == (ROOT / path).read_text(), "run harness/tests/reference_pages.py"


def keys_of(schema):
    if isinstance(schema, list):
        return {key for part in schema for key in keys_of(part)}
    if not isinstance(schema, dict):
        return set()
    inner = [part for name, part in schema.items() if name != "properties"]
    own = schema.get("properties", {})
    return set(own) | keys_of([*inner, *own.values()])


def undocumented(keys, *pages):
    """Those that are neither in backquotes nor a key in an example."""
    text = "".join((DOCS / page).read_text() for page in pages)
    return {key for key in keys if not re.search(rf"`{key}`|\b{key}:", text)}


def test_every_key_of_a_spec_a_rubric_and_a_file_of_known_failures_is_documented():
    spec, rubric = (keys_of(json.loads(invoke("schema", *a).output)) for a in ((), ("--rubric",)))
    assert len(spec) > 80
    assert len(rubric) > 40
    assert undocumented(spec, "specs.md", "running.md", "rubrics.md", "macho.md", "pe.md") == set()
    assert undocumented(rubric, "rubrics.md", "confinement.md") == set()
    assert undocumented([*KnownFile.model_fields, *Fault.model_fields], "regressions.md") == set()


def test_every_option_of_the_pytest_plugin_is_documented():
    source = (ROOT / "harness/linkspec/pytest_plugin.py").read_text()
    options = re.findall(r'add(?:option|ini)\(\s*"(\S+?)"', source)
    assert options
    assert [name for name in options if name not in (DOCS / "conformance.md").read_text()] == []


def test_the_example_specs_pass_and_the_keys_of_their_report_are_documented(shop):
    text = (DOCS / "specs.md").read_text() + (DOCS / "running.md").read_text()
    specs = {f"{n}.yaml": body for n, (_, body) in enumerate(FENCED.findall(text))}
    assert set(run_specs(shop, specs).verdicts) == {"pass"}
    report = json.loads((shop / "report.json").read_text())
    assert undocumented({*report, *report["results"][0]} - {"format"}, "results.md") == set()


def as_pattern(shown):
    """`...` stands for any lines if it is alone on its line, and else for any text in the line."""
    return "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )


@pytest.mark.skipif(HOST_ARCH != "x86_64", reason="the tutorial's student links for x86-64")
def test_the_tutorial_prints_what_it_shows(shop):
    (shop / "bin").mkdir()
    (shop / "empty").mkdir()
    script(shop, f'exec {shlex.join(LINKSPEC)} "$@"', "bin/linkspec")
    folders = [shop / "bin", Path(sys.executable).parent, os.environ["PATH"]]
    env = os.environ | {"PATH": os.pathsep.join(map(str, folders))}
    _, *parts = re.split(
        r"(?s)(?:as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", (DOCS / "tutorial.md").read_text()
    )
    commands = 0
    for name, language, body in zip(parts[::4], parts[1::4], parts[2::4], strict=True):
        if language != "console":
            (shop / "empty" / name).write_text(body)
            continue
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", body):
            done = subprocess.run(
                command,
                shell=True,
                cwd=shop / "empty",
                env=env,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            assert done.returncode == 0, f"{command}\n{done.stdout}"
            assert re.fullmatch(as_pattern(shown), done.stdout), f"{command}\n{done.stdout}"
            commands += 1
    assert commands > 10
