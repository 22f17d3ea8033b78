"""Firmware runs from what is flashed alone, so a wrong load address or vector shows in the run."""

import pytest

from linkmodel.arch import ARCHES
from linkspec.run.check import check_run
from linkspec.run.subject import Subject
from linkspec.shipped import SPECS
from linkspec.spec.errors import SpecError
from linkspec.spec.load import load_spec
from linkspec.toolchain.build import prepare
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.errors import BuildError
from linkspec.toolchain.linker import find_linker
from patching import Patch
from running import TIGHT, cpu
from spec_bench import MAIN, spec_of

VARIABLES = "variables.yaml+next-in-flash"
RISCV = pytest.mark.needs("riscv64-linux-gnu-gcc")


def outcome(folder, case=VARIABLES, arch="x86_64", script=("", ""), patch=None, **board):
    """The findings of the run alone, after an edit of the script or of the output."""
    spec = load_spec(SPECS / "firmware" / case)
    build = prepare(spec, folder, find_compiler("gcc", ARCHES[arch]))
    text = (folder / "app.ld").read_text()
    assert script[0] in text
    (folder / "app.ld").write_text(text.replace(*script))
    linked = find_linker("ld", arch=ARCHES[arch]).link(build.steps[-1].arguments, folder)
    assert linked.status == 0, linked.text
    if patch:
        output = Patch((folder / "app").read_bytes())
        patch(output)
        (folder / "app").write_bytes(output.data)
    run = spec.run.model_copy(update={"board": spec.run.board.model_copy(update=board)})
    seen = check_run(run, Subject(folder, "app", {}, lambda *_: None, limits=TIGHT)).observations
    assert not seen.reasons
    assert {finding.rule for finding in seen.findings} <= {"load.from-reset"}
    return "\n".join(line for each in seen.findings for line in (each.message, *each.details))


@pytest.mark.parametrize("patch", [None, lambda p: p.header(shoff=0, shnum=0, shstrndx=0, entry=0)])
def test_sound_firmware_needs_neither_section_headers_nor_an_entry_point(tmp_path, patch):
    assert outcome(tmp_path, patch=patch) == ""


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (" AT> flash", "", ".data is loaded at 0x20000000, where flash does not hold it"),
        ("LOADADDR(.data)", "LOADADDR(.data) + 0x100", "in erased flash, where nothing had been"),
        ("LOADADDR(.data)", "ADDR(.data)", "it read 0x20000000 in RAM, where nothing had been"),
        ("*(.bss .bss.* .sbss .sbss.*) bss_end = .;", "bss_end = .; *(.bss)", "in RAM, where"),
        ("ORIGIN(ram) + LENGTH(ram)", "0x30000000", "a write to unmapped memory, at 0x2ffffff8"),
        ("data_start = .;", "data_start = ABSOLUTE(0x8000000);", "a write to read-only memory"),
    ],
)
def test_a_wrong_address_is_a_finding_that_gives_the_cause(tmp_path, old, new, words):
    assert words in outcome(tmp_path, script=(old, new))


def test_sections_that_share_a_load_address_cannot_be_programmed(tmp_path):
    said = outcome(tmp_path, patch=lambda output: output.segment("RW", paddr=0x8000010))
    assert ".text and .data are both loaded at 0x8000010" in said


@pytest.mark.parametrize("name", [cpu("aarch64"), cpu("riscv64")])
def test_the_cpu_boots_from_flash_whatever_the_entry_point(tmp_path, name):
    said = outcome(tmp_path, arch=name, script=(".text : {", ".text 0x8000100 : {"))
    assert "app stopped at a fault" in said
    assert "0x8000000 in erased flash" in said


@RISCV
@pytest.mark.parametrize(
    ("vector", "words"),
    [
        ("0x9000000", "an ecall while mtvec holds 0x9000000, where there is no memory"),
        ("0x8008000", "an invalid instruction, at 0x8008000 in erased flash"),
    ],
)
def test_a_wrong_trap_vector_is_a_finding(tmp_path, vector, words):
    edit = ("data_load =", f"vector = {vector}; data_load =")
    assert words in outcome(tmp_path, "trap-vector.yaml", "riscv64", edit)


def test_an_unknown_core_is_bad_input(tmp_path):
    with pytest.raises(BuildError, match="unknown core `z80`"):
        outcome(tmp_path, core="z80")


@pytest.mark.parametrize(
    ("flash", "more", "complaint"),
    [
        ("{origin: 0x10, length: 0x1000}", "", "not a multiple of 0x1000"),
        ("{origin: 0, length: 0}", "", "length is from"),
        ("{origin: 0, length: 0x9000}", "", "overlap at 0x8000"),
        ("{origin: 0x40000000, length: 0x1000}", "", "overlap at 0x40000000"),
        ("{origin: 0x100000000, length: 0x1000}", "", "must lie below"),
        ("{origin: 0, length: 0x1000}", "binds: {f: 1}, ", "so `binds` does not apply"),
    ],
)
def test_an_impossible_board_is_refused(tmp_path, flash, more, complaint):
    board = f"board: {{flash: {flash}, ram: {{origin: 0x8000, length: 0x1000}}}}"
    with pytest.raises(SpecError, match=complaint):
        spec_of(f"{MAIN}run: {{exit: 0, {more}{board}}}", tmp_path)
