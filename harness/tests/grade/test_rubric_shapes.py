"""Which kinds of section each shipped case gives a linker, read off the compiled objects.

A linker that copes only with what plain gcc writes must lose the few cases about other shapes,
and no more.
"""

import pytest

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import SHF, SHT
from linkspec.grade.rubric import load_rubric
from marks import compiled_cases

ORDINARY = {"code", "constants", "variables"}
ODD = {
    "one-object/code-only": {"code"},
    "data/no-constants": {"code", "variables"},
    "data/no-variables": {"code", "constants"},
    "bss/no-data": {"code", "constants", "zeros"},
    "got/code-only": {"code"},
    "libraries/code-only": {"code"},
}


def kind_of(section):
    if section.type == SHT.NOBITS:
        return "zeros"
    if section.flags & SHF.EXECINSTR:
        return "code"
    return "variables" if section.flags & SHF.WRITE else "constants"


def shapes(entry, build):
    """By output that the student links. Archive members are left out, as they may not be taken."""
    objects = {compilation.object for compilation in build.compilations}
    for step in build.steps:
        if not step.is_archive and step.output not in entry.given:
            names = objects.intersection(step.arguments)
            files = [read_elf(name, (build.folder / name).read_bytes()) for name in names]
            sections = [s for file in files for s in file.sections if s.is_loaded and s.size]
            yield step.output, {kind_of(section) for section in sections}


def on_another_cpu(arch, tool):
    return pytest.param("static", arch, marks=[pytest.mark.campaign, pytest.mark.needs(tool)])


@pytest.mark.parametrize(
    ("name", "arch"),
    [
        ("static", "x86_64"),
        ("dynamic", "x86_64"),
        on_another_cpu("i386", "i686-linux-gnu-gcc"),
        on_another_cpu("arm", "arm-linux-gnueabihf-gcc"),
        on_another_cpu("aarch64", "aarch64-linux-gnu-gcc"),
        on_another_cpu("riscv64", "riscv64-linux-gnu-gcc"),
    ],
)
def test_only_the_cases_about_shape_have_an_odd_one(tmp_path, name, arch):
    wrong = {}
    for entry, _, build in compiled_cases(load_rubric(name, arch), tmp_path):
        for output, kinds in shapes(entry, build):
            is_right = kinds == ODD[entry.id] if entry.id in ODD else kinds >= ORDINARY
            if not is_right:
                wrong[entry.id, output] = kinds
    assert wrong == {}
