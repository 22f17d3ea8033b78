"""The commands with `--arch`, as a user gives them."""

import os
import shutil

import pytest
import yaml

from bench import RESOLVES, invoke, run_specs, script, without
from grading import grade
from linkmodel.arch import ARCHES
from linkspec.shipped import SPECS
from linkspec.toolchain.host import HOST_ARCH, gnu_tool
from running import OTHER_CPUS, cpu
from stand_ins import write_script

SAMPLE = ("resolution/strong-after-weak", "got/variable-is-never-lazy", "/lazy-binding")
ONE_OTHER_CPU = pytest.mark.parametrize(
    "name", [cpu("riscv64" if HOST_ARCH != "riscv64" else "aarch64")]
)


def gnu_ld(name):
    return gnu_tool("ld", ARCHES[name])


def forgetful_linker(shop, name):
    return script(shop, without("strong.o").replace("exec ld", f"exec {gnu_ld(name)}"))


def hide_tools(shop, monkeypatch, *patterns):
    (shop / "bin").mkdir()
    for tool in (shop / "/usr/bin").iterdir():
        if not any(map(tool.match, patterns)):
            (shop / "bin" / tool.name).symlink_to(tool)
    monkeypatch.setenv("PATH", str(shop / "bin"))


@OTHER_CPUS
def test_a_sample_of_the_suite(shop, name):
    picks = [word for case in SAMPLE for word in ("-k", case)]
    linkers = ["--linker", "ld", "--linker", "model"]
    done = invoke("run", *picks, *linkers, "--arch", name, "-j1", "--html", shop / "page.html")
    assert done.exit_code == 0, done.output
    assert "SKIP" not in done.output
    assert done.output.count(" 0 unchecked") == 2
    assert "GOT slot for" in (shop / "page.html").read_text()


@OTHER_CPUS
@pytest.mark.needs("clang")
def test_a_faulty_linker_fails_on_clangs_objects(shop, name):
    linkers = ["--linker", "ld", "--linker", forgetful_linker(shop, name)]
    ran = run_specs(shop, RESOLVES, "--arch", name, "--cc", "clang", *linkers)
    assert ran.verdicts == ["pass", "fail"]
    assert {result["arch"] for result in ran.results} == {name}
    assert "resolution.strong-beats-weak" in ran.rules


@ONE_OTHER_CPU
def test_a_missing_compiler_names_its_package(shop, name, monkeypatch):
    hide_tools(shop, monkeypatch, f"{name}-*gcc*", "clang*")
    ran = run_specs(shop, RESOLVES, "--arch", name)
    assert (ran.status, ran.verdicts) == (2, ["skip"])
    assert f"gcc-{name}-linux-gnu" in ran.text


@ONE_OTHER_CPU
def test_without_qemu_the_emulator_judges_alone(shop, name, monkeypatch):
    hide_tools(shop, monkeypatch, "qemu-*")
    (result,) = run_specs(shop, RESOLVES, "--arch", name).results
    assert result["verdict"] == "pass"
    assert f"has no qemu-{name}" in result["notes"][0]


@OTHER_CPUS
def test_a_reproduction_runs_under_qemu(shop, name):
    spec = SPECS / "loader/weak-import-gone.yaml"
    assert invoke("repro", spec, shop / "sound", "--arch", name).exit_code == 0
    shop.write({"case.yaml": RESOLVES})
    wrong = ["--arch", name, "--linker", forgetful_linker(shop, name)]
    assert invoke("repro", shop / "case.yaml", shop / "wrong", *wrong).exit_code == 0
    sound, wrong = (shop.run(f"sh {case}/repro.sh", check=False) for case in ("sound", "wrong"))
    assert sound.returncode == 0, sound.stdout + sound.stderr
    assert (wrong.returncode, "exit status 11\n" in wrong.stdout) == (1, True)


@ONE_OTHER_CPU
def test_without_qemu_a_reproduction_blames_nobody(shop, name, monkeypatch):
    shop.write({"case.yaml": RESOLVES})
    assert invoke("repro", shop / "case.yaml", shop / "out", "--arch", name).exit_code == 0
    hide_tools(shop, monkeypatch, "qemu-*")
    done = shop.run("sh out/repro.sh", check=False, env=os.environ)
    assert (done.returncode, "Install qemu-user." in done.stdout) == (125, True)


@pytest.mark.campaign
@OTHER_CPUS
def test_every_choice_can_be_probed(name):
    done = invoke("probe", "--arch", name)
    assert done.exit_code == 0, done.output
    assert "unknown" not in done.output
    assert yaml.safe_load(done.output)["archive-search"] == "earlier"


@pytest.mark.campaign
@OTHER_CPUS
def test_the_static_rubric(shop, name):
    ld = shutil.which(gnu_ld(name))
    shop.write({"lab.yaml": f"format: 1\nextends: static\nhelpers: [{gnu_ld(name)}]\n"})
    right = write_script(shop / "right", f'exec {ld} "$@"')
    lenient = write_script(shop / "lenient", f'exec {ld} -z muldefs "$@"')
    graded = grade(shop, right, lenient, "--arch", name)
    assert graded.scores == {"right": 100, "lenient": 97}, graded.text
