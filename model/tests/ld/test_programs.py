"""`gcc -B` with ld.linkspec links real programs, and the kernel runs them."""

import sys
from pathlib import Path

import pytest

from real_programs import PROGRAMS, program_cases

LD_LINKSPEC = Path(sys.executable).with_name("ld.linkspec")


@pytest.mark.parametrize("program", program_cases())
def test_a_real_program_runs(shop, program):
    program.compile(shop.folder)
    shop.run(program.link_command(shop.folder, str(LD_LINKSPEC)))
    assert shop.run("./app").stdout == program.stdout
    assert shop.run("readelf --all --wide app").stderr == ""


@pytest.mark.campaign
@pytest.mark.parametrize("program", program_cases("llvm"))
def test_a_large_program_runs(shop, program):
    test_a_real_program_runs(shop, program)


@pytest.mark.parametrize("program", program_cases("hello-pie"))
def test_the_output_does_not_depend_on_the_process(shop, program, monkeypatch):
    program.compile(shop.folder)
    outputs = set()
    for seed in ("1", "2"):
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        shop.run([LD_LINKSPEC, *program.ld_arguments(shop.folder), "-E"])
        outputs.add((shop / "app").read_bytes())
    assert len(outputs) == 1


@pytest.mark.needs("g++")
@pytest.mark.parametrize("kind", ["-static", "-pie", "-shared"])
def test_gnu_lds_own_script_gives_working_cxx(shop, kind):
    program = PROGRAMS["throw-static"]._replace(cflags="-fPIC", ldflags=f"{kind} -T default.ld")
    shop.write({"default.ld": shop.run(["ld", kind, "--verbose"]).stdout.split("=" * 50)[1]})
    program.compile(shop.folder)
    shop.run(program.link_command(shop.folder, str(LD_LINKSPEC)))
    if kind == "-shared":  # The library has `main` too.
        shop.run("g++ ./app -o user")
    assert shop.run("./user" if kind == "-shared" else "./app").stdout == program.stdout
