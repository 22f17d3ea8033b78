"""SFrame tables, in linked files and in the output of -r."""

import re

import pytest

from audited import link
from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.sframe import (
    FRAME_POINTER,
    HEADER,
    SORTED,
    START_IS_PC_RELATIVE,
    Description,
    Form,
    read_sframe,
    write_sframe,
)
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.audit import ownership
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Code
from patching import Patch, assert_found, plus
from workshop import Workshop

RULE = "unwind.sframe"
INLINE = "inline __attribute__((noinline)) int both(int x) { volatile int v[90]; return v[x]; }"
SOURCES = {
    "a.cc": INLINE + 'extern "C" { int take(), first(); int first() { return both(take()); } }',
    "b.cc": INLINE + 'extern "C" int second(int x) { return both(x) * 77; }',
    "c.c": "int third(int x) { volatile char v[300]; return v[x]; }",
}
RECORD = Form(1, b"").record_size
FIRST_FUNCTION = HEADER.size + 2 * RECORD
"""In GNU ld's table, after the records of the PLT."""


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("sframe"))
    shop.compile(SOURCES, "-O1 -fPIC -ffunction-sections -Wa,--gsframe")
    return shop


@pytest.fixture
def audit(monkeypatch):
    """Gives the findings, and how many bytes of `.sframe` are unchecked."""
    monkeypatch.setattr(ownership, "_MOST_RANGES", 1000)

    def run(plan, patch):
        result, table = audit_output(plan, bytes(patch.data)), patch.named(".sframe")
        own = set(range(table.offset, table.offset + table.size))
        ranges = (range(each.offset, each.offset + each.size) for each in result.account.ranges)
        return result.findings, sum(len(own.intersection(each)) for each in ranges)

    return run


def linked(shop, linker, arguments):
    plan, data = link(shop, linker, arguments)
    return plan, Patch(data)


@pytest.mark.needs("ld.lld")
@pytest.mark.parametrize(
    ("linker", "arguments"),
    [
        ("ld", "-shared a.o b.o c.o"),
        ("ld", "-r a.o"),
        ("ld.lld", "-shared a.o c.o"),  # It puts the sections end to end.
        ("ld.lld", "-r a.o c.o"),
        ("ld.linkspec", "-shared a.o b.o c.o"),
        ("ld.linkspec", "-e third --gc-sections c.o b.o"),
        ("ld.linkspec", "-r a.o b.o c.o"),
    ],
)
def test_a_right_table_is_wholly_checked(objects, audit, linker, arguments):
    assert audit(*linked(objects, linker, arguments)) == ([], 0)


@pytest.mark.parametrize("through_partial_link", [False, True])
def test_readelf_finds_each_function_in_the_models_table(objects, through_partial_link):
    if through_partial_link:
        objects.run("ld.linkspec -r a.o b.o c.o -o all.o")
    objects.run(f"{'ld all.o' if through_partial_link else 'ld.linkspec c.o a.o b.o'} -shared")
    listed = re.findall(r"pc = (\w+), size = (\d+)", objects.run("readelf --sframe a.out").stdout)
    names = ("_Z4bothi", "first", "second", "third")
    symbols = [symbol for symbol in objects.elf("a.out").symbols if symbol.name in names]
    wanted = sorted((symbol.value, symbol.size) for symbol in symbols)
    assert [(int(pc, 16), int(size)) for pc, size in listed][-4:] == wanted
    assert objects.image("a.out").segment(PT.GNU_SFRAME)


def swap_records(patch):
    at = patch.named(".sframe").offset + FIRST_FUNCTION
    one, two = patch.data[at : at + RECORD], patch.data[at + RECORD : at + 2 * RECORD]
    patch.data[at : at + 2 * RECORD] = two + one


def move_plt_record_into_a_function(patch):
    start = read_sframe("", patch.named(".sframe").data).records[2].start
    patch.poke(".sframe", 3, 0, 1).poke(".sframe", HEADER.size, start + 1)


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("does not start with", lambda p: p.poke(".sframe", 0, 0, 1)),
        ("fixed offset", lambda p: p.poke(".sframe", 6, plus(8), 1)),
        ("frame pointer", lambda p: p.poke(".sframe", 3, SORTED | FRAME_POINTER, 1)),
        ("as many rows", lambda p: p.poke(".sframe", 12, plus(1))),
        ("has no record for", lambda p: p.poke(".sframe", FIRST_FUNCTION, plus(1))),
        ("has changed", lambda p: p.poke(".sframe", FIRST_FUNCTION + 4, plus(1))),
        ("says that it is sorted", swap_records),
        ("that no input gives", move_plt_record_into_a_function),
        ("shorter than", lambda p: p.segment(PT.GNU_SFRAME, filesz=40, memsz=40)),
    ],
)
def test_a_changed_table_is_found(objects, audit, words, change):
    plan, patch = linked(objects, "ld", "-shared a.o b.o c.o")
    change(patch)
    assert_found(audit(plan, patch)[0], RULE, words)


def test_a_wrong_row_for_the_plt_is_found(objects, audit):
    plan, patch = linked(objects, "ld", "-shared a.o c.o")
    _, end = read_sframe("", patch.named(".sframe").data).records[1].rows_span
    findings, _ = audit(plan, patch.poke(".sframe", end - 1, plus(8), 1))
    assert_found(findings, RULE, "misplaces the frame")


def test_code_with_no_certain_place_needs_its_records_too(shop):
    twins = "int one(int x) { return x * 77; } int two(int x) { return x * 77; }"
    flags = "-O1 -fno-ipa-icf -ffunction-sections -Wa,--gsframe"
    shop.compile({"a.c": "int main(void) { return 5; }" + twins}, flags)
    plan, patch = linked(shop, "ld", "-e main a.o")
    assert not audit_output(plan, bytes(patch.data)).reasons

    section = patch.named(".sframe")
    table = read_sframe("", section.data)
    kept = [(table.distance(record), record.description) for record in table.records[:-1]]
    shorter = write_sframe(table.form, table.flags, kept).ljust(section.size, b"\0")
    patch.data[section.offset : section.offset + section.size] = shorter
    result = audit_output(plan, bytes(patch.data))
    assert [(reason.code, reason.subject) for reason in result.reasons] == [
        (Code.UNCHECKED_TABLE, ".sframe")
    ]


def test_a_record_that_lost_its_relocation_under_r_is_found(objects, audit):
    plan, patch = linked(objects, "ld.linkspec", "-r a.o c.o")
    patch.poke(".rela.sframe", 0, plus(RECORD // 2))
    assert_found(audit(plan, patch)[0], RULE, "has lost its record")


@pytest.mark.parametrize(("version", "attributes"), [(1, b"\0"), (2, bytes(4)), (3, bytes(3))])
def test_each_version_is_read_back_and_a_short_table_is_refused(version, attributes):
    description = Description(17, 2, attributes, bytes((0, 0x03, 8, 4, 0x23, 0x10, 0x01)))
    form = Form(version, b"\3\0\xf8")
    data = write_sframe(form, START_IS_PC_RELATIVE, [(-64, description)] * 2)
    table = read_sframe("", data)
    assert [record.description for record in table.records] == [description] * 2
    assert table.distance(table.records[1]) == HEADER.size + form.record_size - 64
    with pytest.raises(FormatError):
        read_sframe("", data[:-1])
