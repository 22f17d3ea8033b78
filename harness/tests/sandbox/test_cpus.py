"""Confinement where the programs, or the host, are of another CPU."""

import pytest

from confining import benches  # noqa: F401
from grading import HEAD, grade, write_rubric
from linkspec.run.native import process as native
from linkspec.sandbox import config as sandbox_config
from running import OTHER_CPUS, ResolvedSymbol, cpu
from stand_ins import write_script

BENCHES = pytest.mark.parametrize("how", ["bubblewrap-user", "landlock-user"])


@BENCHES
@pytest.mark.parametrize("name", [cpu("aarch64")])
def test_a_cross_compiler_can_be_a_helper_and_its_linker_stays_out(benches, shop, name, how):  # noqa: F811
    bench, target = benches(how), ResolvedSymbol(shop, name)

    def can(command):
        program = bench.script(command, helpers=[target.gcc])
        folder = bench.folder({"a.c": "#include <stdio.h>\nint main(void) { return 0; }\n"})
        return bench.run(program, folder=folder).status == 0

    assert can(f"{target.gcc} -c a.c")
    assert not can(f"{target.gcc} a.c")
    assert not can(f"/usr/{target.arch.triple}/bin/ld --version")


@OTHER_CPUS
def test_a_submissions_programs_run_only_in_the_emulator(shop, name, monkeypatch):
    def started(*_):
        raise AssertionError("a submission's program was started")

    monkeypatch.setattr(native, "_run", started)
    ld = ResolvedSymbol(shop, name).ld
    rubric = HEAD.replace(" -fcf-protection=none", "") + f"title: Lab\narch: {name}\n"
    write_rubric(shop, rubric + f"helpers: [{ld}]\nstages: {{all: {{cases: [call.yaml]}}}}\n")
    right = write_script(shop / "right", f'exec {ld} "$@"')
    wrong = write_script(shop / "wrong", f'exec {ld} "$@" -e main')
    graded = grade(shop, right, wrong)
    assert graded.scores == {"right": 1, "wrong": 0}, graded.text


@pytest.mark.parametrize("name", [cpu("aarch64"), cpu("riscv64")])
def test_the_supervisor_compiles_for_other_hosts(shop, name):
    sources = sandbox_config.SOURCES.glob("supervisor*.c")
    shop.run([ResolvedSymbol(shop, name).gcc, "-fsyntax-only", "-Werror", *sources])
