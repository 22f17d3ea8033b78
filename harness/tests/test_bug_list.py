"""The list of linker bugs is well formed and complete, and each script shows its bug."""

import os
import re
import shutil
from itertools import takewhile

import pytest

from auditing import audit
from bug_list import BUGS, LINKERS, ROOT, bugs_page, entries_of, headline_count, version_of
from linkmodel.arch import ARCHES
from linkspec.generate.bugs import FOLDER, load_bugs
from linkspec.known.format import load_known
from linkspec.known.matching import EXPECTATIONS
from linkspec.shipped import SPECS
from linkspec.toolchain.host import gnu_tool

each_linker = pytest.mark.parametrize("linker", LINKERS)
each_script = pytest.mark.parametrize(
    ("linker", "name"),
    [
        (linker, name)
        for linker in LINKERS
        for name, e in entries_of(linker).items()
        if e.has_script
    ],
)
ASSEMBLY = r'asm_*\s*(volatile\s*)?\((?!"\.symver)|\w\.[sS]\b'
MENTIONS = {"bfd": r"GNU ld|\bbfd\b", "gold": r"\bgold\b", "lld": r"\blld\b", "mold": r"\bmold\b"}


def spec_of(case):
    return case.partition("+")[0]


def script_of(linker, name):
    return BUGS / linker / f"{name}.sh"


def opening_comment(script):
    lines = takewhile(lambda line: line.startswith("#"), script.read_text().splitlines())
    return " ".join(line.lstrip("# ") for line in lines)


@each_linker
def test_each_entry_agrees_with_itself_and_names_shipped_specs(linker):
    for name, entry in entries_of(linker).items():
        assert not entry.fixed or version_of(entry.fixed) > version_of(entry.newest), name
        assert entry.has_script or not entry.audit_misses, name
        for spec in entry.specs:
            assert (SPECS / f"{spec_of(spec)}.yaml").exists(), name


@each_linker
def test_exactly_the_bugs_that_c_reaches_have_a_script_and_none_uses_assembly(linker):
    scripts = {path.stem: path for path in (BUGS / linker).glob("*.sh")}
    assert set(scripts) == {name for name, entry in entries_of(linker).items() if entry.has_script}
    for name, script in scripts.items():
        assert re.search(r"(?i)expected.*actual", opening_comment(script)), name
        assert not re.search(ASSEMBLY, script.read_text())


@each_linker
def test_each_known_failure_belongs_to_an_entry(linker):
    listed = {spec_of(spec) for entry in entries_of(linker).values() for spec in entry.specs}
    faults = [f for path in EXPECTATIONS.glob(f"{linker}*.yaml") for f in load_known(path).faults]
    assert [f.reason for f in faults if listed.isdisjoint(map(spec_of, f.cases))] == []


@each_linker
def test_the_entries_name_all_the_generated_bugs_and_no_others(linker):
    listed = {name for entry in entries_of(linker).values() for name in entry.generated}
    assert listed == set(load_bugs(FOLDER / f"{linker}.yaml").bugs)


def test_the_page_and_the_readmes_count_are_current():
    page = (ROOT / "docs/reference/bugs.md").read_text()
    assert bugs_page() == page, "run: python harness/tests/bug_list.py > docs/reference/bugs.md"
    assert f"[{headline_count()} bugs](docs/reference/bugs.md)" in (ROOT / "README.md").read_text()


def command_for(linker, version, cpu):
    """The command of that version, or None if it is not installed."""
    command = LINKERS[linker].commands.get(version, f"ld.{linker}-{version}")
    if linker in ("bfd", "gold") and cpu not in ("x86_64", "i386"):  # Each is built for one CPU.
        command = gnu_tool(command, ARCHES[cpu])
    return command if shutil.which(command) else None


def faulty_command(linker, name):
    """A bug of a version that Debian 12 and conda-forge lack is shown on an earlier one."""
    entry, packaged = entries_of(linker)[name], LINKERS[linker].commands
    versions = [entry.newest]
    if entry.newest not in packaged and not entry.since:
        versions += [v for v in reversed(packaged) if version_of(v) < version_of(entry.newest)]
    for version in versions:
        if command := command_for(linker, version, entry.cpus[0]):
            return command
    pytest.skip(f"{linker} {entry.newest} is not installed for {entry.cpus[0]}")


def run_without_linkspec(shop, script, command):
    folders = [each for each in os.get_exec_path() if not shutil.which("linkspec", path=each)]
    environment = {**os.environ, "PATH": os.pathsep.join(folders)}
    return shop.run(["sh", script, command], check=False, env=environment)


@pytest.mark.campaign
@each_script
def test_a_script_shows_its_bug(shop, linker, name):
    done = run_without_linkspec(shop, script_of(linker, name), faulty_command(linker, name))
    assert done.returncode == 1, done.stdout + done.stderr


@pytest.mark.campaign
@each_script
def test_a_script_passes_a_linker_that_its_comment_names(shop, linker, name):
    script, cpu = script_of(linker, name), entries_of(linker)[name].cpus[0]
    comment = opening_comment(script)
    if re.search(r"(?i)\ball (\w+ ){0,3}have (the|this) bug", comment):
        pytest.skip("no linker is right")
    named = [other for other in LINKERS if other != linker and re.search(MENTIONS[other], comment)]
    assert named, "the opening comment names no other linker"
    commands = [
        command
        for other in named
        for version in reversed(LINKERS[other].commands)
        if (command := command_for(other, version, cpu))
    ]
    if not commands:
        pytest.skip(f"none of {named} is installed for {cpu}")
    assert any(run_without_linkspec(shop, script, each).returncode == 0 for each in commands)


@pytest.mark.campaign
@each_script
def test_an_audit_finds_the_bug_unless_the_entry_says_why_not(shop, linker, name):
    audited = audit(shop, f"-- sh {script_of(linker, name)} {faulty_command(linker, name)}")
    assert bool(audited.rules) != bool(entries_of(linker)[name].audit_misses), audited.text
