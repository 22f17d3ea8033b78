"""The suite's power: each faulty linker fails the shipped case that is recorded for it."""

import os
import subprocess
import sys

import pytest

from crossing import tool
from linkspec.results import Verdict
from linkspec.shipped import SPECS
from linkspec.toolchain.linker import ModelLinker
from mutants import FOLDER, MUTANTS
from mutants.hunting import Hunter, cpu_for, recorded, shipped
from mutants.planting import CannotPlant, Edit, PlantedLinker, plant
from mutants.wrapping import Tampering

CAUGHT_BY = recorded()
PLAIN_CASE = "relocations/unsigned-fits"


@pytest.fixture(scope="module")
def hunter(tmp_path_factory):
    return Hunter(tmp_path_factory.mktemp("mutants"))


def with_tools(name):
    spec = shipped(case := CAUGHT_BY.get(name, PLAIN_CASE))
    has_cxx = any(source.endswith(".cc") for source in spec.sources)
    tools = [tool(cpu_for(case), "g++" if has_cxx else "gcc")]
    tools += ["musl-gcc"] * (spec.loader == "musl")
    return pytest.param(name, marks=pytest.mark.needs(*tools))


def test_the_manual_counts_the_faults_that_there_are():
    assert list(CAUGHT_BY) == list(MUTANTS), "run benchmarks/power.py"
    assert len({mutant.change for mutant in MUTANTS.values()}) == len(MUTANTS) >= 60
    manual = (FOLDER.parents[2] / "docs" / "measurements.md").read_text()
    assert f"{len(MUTANTS)} of {len(MUTANTS)}" in manual


@pytest.mark.parametrize("name", [with_tools(name) for name in MUTANTS])
def test_the_suite_catches(hunter, name):
    mutant, case = MUTANTS[name], CAUGHT_BY[name]
    found = hunter.judge(mutant.linker, case)
    assert found.verdict is Verdict.FAIL
    # The judge has set aside what the sound model gets wrong too, unless that is a refusal.
    is_refusal = any(finding.rule == "link.sound-link-succeeds" for finding in found.findings)
    if is_refusal or not isinstance(mutant.sound, ModelLinker):
        assert hunter.passes(mutant.sound, case), "the case fails without the fault too"


@pytest.mark.campaign
@pytest.mark.parametrize("name", MUTANTS)
def test_no_fault_spoils_every_link(hunter, name):
    assert hunter.passes(MUTANTS[name].linker, PLAIN_CASE)


def test_a_faulty_linker_is_a_command_that_linkspec_run_fails(tmp_path):
    command = [sys.executable, "-m", "linkspec", "run", "--strict"]
    command += [SPECS / "resolution/strong-after-weak.yaml", "--linker"]
    command += [f"{sys.executable} -m mutants first-weak-beats-strong"]
    env = os.environ | {"PYTHONPATH": str(FOLDER.parent)}
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "resolution.strong-beats-weak" in done.stdout


def test_planting_leaves_the_real_model_alone(shop):
    shop.compile({"main.c": "int n = 1; int main(void) { return n; }"})

    def output(linker):
        assert linker.link(["start.o", "main.o"], shop.folder).status == 0
        return (shop / "a.out").read_bytes()

    before = output(ModelLinker())
    modules = {name: module for name, module in sys.modules.items() if "linkmodel" in name}
    assert output(MUTANTS["data-is-executable"].linker) != before
    assert output(ModelLinker()) == before
    assert all(sys.modules[name] is module for name, module in modules.items())
    idle = Edit("link/resolve/rank.py", "WEAK = 1", "WEAK = 0 + 1")
    assert output(PlantedLinker("idle", ("idle",), edit=idle)) == before


@pytest.mark.parametrize(
    ("file", "old", "complaint"),
    [
        ("link/resolve/rank.py", "no such code", "0 times"),
        ("link/resolve/rank.py", "Rank.WEAK", r"\d times"),
        ("link/gone.py", "anything", "0 times"),
        ("load/__init__.py", None, "does not import"),
    ],
)
def test_an_edit_that_no_longer_applies_is_refused(file, old, complaint):
    old = old or (FOLDER.parents[2] / "model/linkmodel" / file).read_text()
    with pytest.raises(CannotPlant, match=complaint):
        plant(Edit(file, old, ""))


def test_a_wrapper_drops_an_option_with_its_value_in_each_spelling(tmp_path):
    words = ["-h", "a", "--soname=b", "-z", "now", "-z", "relro", "now", "-o", "h"]
    tampering = Tampering(adds="-z execstack", drops="soname h z:now")
    assert " ".join(tampering.apply(words, tmp_path)) == "-z relro now -o h -z execstack"


def test_a_hunt_counts_only_a_failure_that_the_fault_causes(hunter):
    mutant = MUTANTS["first-weak-beats-strong"]
    assert hunter.hunt(mutant, [PLAIN_CASE, "resolution/strong-before-weak"]).caught_by is None
    case = "resolution/strong-after-weak"
    assert hunter.hunt(mutant, [PLAIN_CASE, case]).caught_by == case
