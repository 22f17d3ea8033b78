"""The story of a lazy call. Its addresses are held against the files that its commands make."""

import re

import pytest
from click.testing import CliRunner

from crossing import WITH_LIBC
from linkmodel.arch.read import read_image
from linkspec.cli.main import app
from linkspec.toolchain.host import HOST_ARCH
from running import cpu
from suggestions import type_story

PLACE = r"(0x\w+) \((\S+):(0x\w+)\)"


def pair(name, linker, program=None):
    marks = [*cpu(name).marks, *([pytest.mark.needs(program)] if program else [])]
    if name != HOST_ARCH and linker != "ld":
        marks.append(pytest.mark.campaign)
    return pytest.param(name, linker, marks=marks)


def explain(*words):
    return CliRunner().invoke(app, ["explain", *words]).output


@pytest.mark.parametrize(
    ("name", "linker"),
    [
        pair(name, *linker)
        for name in WITH_LIBC
        for linker in (["ld"], ["model"], ["ld.lld-22"] * 2, ["ld.mold"] * 2)
    ],
)
def test_the_first_call_binds_and_the_second_skips_the_resolver(
    tmp_path, monkeypatch, name, linker
):
    monkeypatch.chdir(tmp_path)
    story = explain("plt/lazy-binding", "--arch", name, "--linker", linker)
    assert type_story(story).returncode == 0
    files = {
        file: read_image(file, (tmp_path / "lazy-binding" / file).read_bytes())
        for file in ("app", "libgreet.so")
    }
    told = story.partition("step by step: app calls greet")[2]
    text = " ".join(told.split())
    bases = {file: int(at, 16) for file, at in re.findall(r"(\S+) at (0x\w+)[,.]", text)}
    first, second = (
        [
            (file, int(offset, 16), int(address, 16) - bases[file])
            for address, file, offset in re.findall(r"(?m)^ +(0x\w+) +(\S+):(0x\w+) ", call)
        ]
        for call in told.split("The second call.")
    )
    assert all(offset == from_base for _, offset, from_base in first + second)

    index, slot = next(
        (index, relocation.offset)
        for index, relocation in enumerate(files["app"].plt_relocations)
        if files["app"].symbols[relocation.symbol].name == "greet"
    )
    greet = next(symbol.value for symbol in files["libgreet.so"].symbols if symbol.name == "greet")
    wanted = [("app", slot), ("app", files["app"].word(slot)), ("libgreet.so", greet)]
    assert re.findall(PLACE, text) == [(hex(bases[f] + at), f, hex(at)) for f, at in wanted]
    assert f"asked for PLT relocation {index} " in text
    assert told.count("; reads the slot") == 2
    assert wanted[1] in [step[:2] for step in first]
    assert first[-2][0].startswith("ld-")
    assert first[-1][:2] == second[-1][:2] == wanted[2]
    assert first[0] != second[0]
    assert {file for file, *_ in second[:-1]} == {"app"}
    assert f"and the second took {len(second) - 1}." in text


def test_it_tells_only_what_happened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.c").write_text("int getpid(void); int main(void) { return !getpid(); }")
    (tmp_path / "b.c").write_text(
        "int getpid(void); int main(void) { for (int n = 0; n < 9999; n++) getpid(); }"
    )
    assert "No later call of getpid" in explain("a.c")
    assert "and the second took 2." in explain("b.c")
    eager = explain("b.c", "--ldflags=-z now")
    assert "exited with 0" in eager
    assert "step by step" not in eager
