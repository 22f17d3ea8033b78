"""A different fault is reported as new, even in the conditions of a known bug of a real linker."""

import shutil
import sys
from dataclasses import replace

import pytest

from bench import invoke, script
from bug_list import FOUND
from fuzzing import target_for
from linkmodel.formats.elf.abi import PT
from linkspec.generate.bugs import FOLDER, load_bugs, suspects
from linkspec.generate.build import ScenarioBuild
from linkspec.generate.scenario import Definition, File, Input, Scenario, Settings, Use
from linkspec.generate.trial import _circumstances
from linkspec.judge.case import Case, judge
from linkspec.spec.load import load_spec
from linkspec.toolchain.process import run_process
from linkspec.toolchain.versions import in_range, name_and_version
from patching import Patch, plus

SLOW = ("-hang", "-explode")


def shipped_bugs(linker, folder):
    file = load_bugs(FOLDER / f"{linker.partition('-')[0]}.yaml")
    said = run_process([f"ld.{linker}", "--version"], folder, seconds=10).text
    if not in_range(name_and_version(said.splitlines()[0])[1], file.versions):
        pytest.skip(f"the bugs are those of {file.linker} {file.versions}")
    return file.bugs


@pytest.mark.parametrize(
    "folder",
    [
        pytest.param(f, id=f.name, marks=pytest.mark.needs(f"ld.{f.name}"))
        for f in sorted(FOUND.iterdir())
    ],
)
def test_each_bug_explains_a_finding_of_its_own_spec(tmp_path, folder):
    """A signature quotes messages, so it has to follow when they are reworded."""
    target, bugs = target_for(f"ld.{folder.name}", tmp_path), shipped_bugs(folder.name, tmp_path)
    unexplained = {}
    for path in (path for path in folder.iterdir() if not path.stem.endswith(SLOW)):
        (tmp_path / path.stem).mkdir()
        case = Case(load_spec(path), target.probes.linker, target.probes.compiler, target.answer)
        found = judge(case, tmp_path / path.stem).examination
        instances = [each for f in found.seen.findings for each in _circumstances(f, found).items()]
        if not any(path.stem in suspects(bugs, *instance) for instance in instances):
            unexplained[path.stem] = found.seen.findings
    assert not unexplained


def library(*definitions, uses=(), inputs=(), **settings):
    return Scenario(File("main", definitions, uses), inputs, "shared", Settings(**settings))


def given(name, *definitions, uses=(), kind="objects"):
    return Input((File(name, definitions, uses),), kind)


def symbol(name, **fields):
    return lambda patch: patch.symbol(name, **fields)


def make_last_pointer_relative(patch):
    """The pointer in .data comes last. As R_X86_64_RELATIVE, it leads to the ELF header."""
    last = max(range(len(patch.image.relocations)), key=lambda n: patch.image.relocations[n].offset)
    patch.poke(".rela.dyn", 24 * last + 8, 8, 8)


FN1, FN2 = Definition("fn1", "a"), Definition("fn2", "b")
VAR1, VAR2 = Definition("var1", "c"), Definition("var2", "d")
COMMON = replace(VAR1, bind="common", size=24)
POINTERS = (Use("var1"), Use("var1", "pointer"))
UNLISTED = library(FN1, FN2, uses=(Use("fn1"),), listed=("fn2",))
BY_PATTERN = (("V1", "local", "var*"), ("V2", "global", "var1"))

FAULTS = {
    "the same symbol has another address": (
        "gold",
        "unlisted-names-preemptible",
        UNLISTED,
        symbol("fn1", value=plus(1)),
    ),
    "an assigned symbol has another address": (
        "bfd",
        "defsym-offset-is-absolute",
        library(VAR1, options=("--defsym=var3=var1+1",)),
        symbol("var3", value=plus(1)),
    ),
    "the second site of one finding is wrong in another way": (
        "gold",
        "unlisted-names-preemptible",
        library(VAR1, FN2, uses=POINTERS, listed=("fn2",)),
        make_last_pointer_relative,
    ),
    "another symbol has the same fault, in the same finding": (
        "mold",
        "weak-beats-common",
        library(replace(VAR1, bind="weak", size=24), VAR2, inputs=(given("a", COMMON),)),
        symbol("var2", info=0x21),  # A weak variable.
    ),
    "another symbol has another fault": (
        "mold",
        "common-yields-to-library",
        library(COMMON, FN1, inputs=(given("a", VAR1, kind="library"),)),
        symbol("fn1", value=plus(1)),
    ),
    "a finding is about no symbol": (
        "mold",
        "first-pattern-wins",
        library(VAR1, versions=BY_PATTERN),
        lambda patch: patch.segment(PT.GNU_STACK, flags=7),
    ),
    "a member is missing for another reason": (
        "gold",
        "weak-reference-keeps-member-out",
        library(
            VAR2,
            uses=(Use("fn1", weak=True),),
            inputs=(
                given("a", uses=(Use("fn1"),), kind="library"),
                given("b", FN1, kind="archive"),
            ),
        ),
        symbol("var2", shndx=0),
    ),
}


@pytest.mark.parametrize(
    ("linker", "bug", "scenario", "damage"),
    [
        pytest.param(*row, id=k, marks=pytest.mark.needs(f"ld.{row[0]}"))
        for k, row in FAULTS.items()
    ],
)
def test_a_planted_fault_beside_a_known_bug_is_new(
    tmp_path, monkeypatch, linker, bug, scenario, damage
):
    target, link = target_for(f"ld.{linker}", tmp_path), ScenarioBuild.link
    target.bugs = shipped_bugs(linker, tmp_path)
    assert [cause.bug for cause in target.try_one(scenario).causes] == [bug]

    def damaged(built, linker):
        links = link(built, linker)
        damage(patch := Patch(links["libmain.so"].output))
        return links | {"libmain.so": replace(links["libmain.so"], output=bytes(patch.data))}

    monkeypatch.setattr(ScenarioBuild, "link", damaged)
    assert {cause.bug for cause in target.try_one(scenario).causes} == {"", bug}


MOVE_FN1 = """
import re, struct, subprocess, sys
listing = subprocess.check_output(["readelf", "-WS", "--dyn-syms", sys.argv[1]], text=True)
if found := re.search(r"(\\d+): (\\w+) .* \\d+ fn1$", listing, re.M):
    with open(sys.argv[1], "r+b") as file:
        file.seek(int(re.search(r"DYNSYM +\\w+ (\\w+)", listing)[1], 16) + 24 * int(found[1]) + 8)
        file.write(struct.pack("<Q", int(found[2], 16) + 1))
"""


def fuzz(shop, monkeypatch, scenario, linker, *options):
    monkeypatch.setattr("linkspec.generate.jobs.draw_batch", lambda *_: [scenario] * 8)
    common = ("--seed", 1, "--out", shop / "out", "--scenarios", 1, "-j1")
    return invoke("fuzz", "--linker", linker, *common, *options)


@pytest.mark.needs("ld.gold")
def test_fuzz_fails_a_gold_that_moves_the_names_that_a_dynamic_list_leaves_out(shop, monkeypatch):
    shipped_bugs("gold", shop.folder)
    shop.write({"move.py": MOVE_FN1})
    move = f'case "$*" in *libmain.list*) {sys.executable} -S {shop / "move.py"} "$2";; esac'
    done = fuzz(shop, monkeypatch, UNLISTED, script(shop, f'ld.gold "$@" || exit; {move}'))
    assert done.exit_code == 1, done.output
    assert "the export fn1 has value" in done.output
    assert "known, met 1 times: unlisted-names-preemptible" in done.output


def test_a_users_known_failure_excuses_only_itself_and_only_while_its_spec_exists(
    shop, monkeypatch
):
    """Both faults break one rule, so a search would take them for one."""
    scenario, known = library(VAR1, VAR2), shop / "known.yaml"

    def status(change, *options):
        edit = f'if grep -qs var1 "$2"; then objcopy {change} "$2"; fi'
        linker = script(shop, f'ld "$@" || exit; {edit}')
        return fuzz(shop, monkeypatch, scenario, linker, *options).exit_code

    assert status("--weaken-symbol var1") == 1
    invoke("run", shop / "out", "--linker", shop / "my-ld", "--known", known, "--update")
    assert status("--weaken-symbol var1", "--known", known) == 0
    assert (
        status("--weaken-symbol var1 --redefine-sym var2=x --add-symbol var2=1", "--known", known)
        == 1
    )
    shutil.rmtree(shop / "out")
    assert status("--weaken-symbol var1", "--known", known) == 1
