"""Real programs for the other CPUs give no finding, and nearly every relocation is checked."""

import pytest

from audited import rules, text
from crossing import link_for, pairs, tool
from linkspec.backends.elf.audit.output import audit_output
from real_programs import PROGRAMS

C_PROGRAMS = ["hello-static", "hello-pie", "hello-no-pie"]


def check_program(shop, cpu, name, linker, options="", flags=""):
    """mold 1.10 leaves a function's size as it was, though the function has shrunk."""
    program = PROGRAMS[name]
    program = program._replace(driver=tool(cpu, program.driver), cflags=f"{program.cflags} {flags}")
    if not (shop / "main.o").exists():
        program.compile(shop.folder)
    arguments = program.ld_arguments(shop.folder)
    if options == "-r":
        arguments = [word for word in arguments if word not in ("--build-id", "--eh-frame-hdr")]
    result = audit_output(*link_for(shop, cpu, linker, arguments + options.split()))
    if (cpu, linker) == ("riscv64", "ld.mold") and "-s" not in options.split():
        assert (rules(result), "has size" in text(result)) == (["table.symbols"], True)
    else:
        assert text(result) == ""
    assert result.checked >= 99 * sum(result.unchecked.values()), result.unchecked
    assert result.checked > 10


@pytest.mark.parametrize(("cpu", "linker"), pairs("ld", "ld.lld-22"))
def test_a_stripped_static_program(shop, cpu, linker):
    check_program(shop, cpu, "hello-static", linker, "-s")


@pytest.mark.parametrize("name", C_PROGRAMS[1:])
@pytest.mark.parametrize(("cpu", "linker"), pairs("ld", "ld.lld-22"))
def test_a_dynamic_program(shop, cpu, linker, name):
    for options in ("", "-s"):
        check_program(shop, cpu, name, linker, options, "-g")


@pytest.mark.campaign
@pytest.mark.parametrize("options", ["", "-s", "--gc-sections", "--icf=all"])
@pytest.mark.parametrize("name", [*C_PROGRAMS, "throw-static"])
@pytest.mark.parametrize(("cpu", "linker"), pairs("ld", "ld.gold", "ld.lld-22", "ld.mold"))
def test_every_program(shop, cpu, linker, name, options):
    if (linker, options) == ("ld", "--icf=all"):
        pytest.skip("GNU ld does not fold")
    check_program(shop, cpu, name, linker, options, "-g")


@pytest.mark.campaign
@pytest.mark.parametrize(("cpu", "linker"), pairs("ld", "ld.lld-22"))
def test_a_partial_link_of_the_c_library(shop, cpu, linker):
    check_program(shop, cpu, "hello-static", linker, "-r", "-g")
