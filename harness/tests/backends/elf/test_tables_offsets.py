"""Sections that are found by their offsets: unloaded ones, and those of -r."""

import random

import numpy as np
import pytest

from linkspec.backends.elf.audit.offsets import finder
from linkspec.backends.elf.audit.offsets.merged import equal_runs
from linkspec.backends.elf.audit.output import audit_output
from linkspec.backends.elf.audit.result import Deletions
from patching import Patch, assert_found, plus
from reasons import notes_of
from workshop import LINKERS

UNLOADED, PARTIAL = "table.unloaded", "partial.keeps-meaning"
UNITS = 12


def unit(number, length):
    """Every unit's `.debug_abbrev` is the same, and so is `.debug_info` but for its length."""
    return f"""
	.text
	.globl f{number}
f{number}:	mov ${number}, %eax
	.section .debug_abbrev,""
	.ascii "the same in all"
	.section .debug_str,"MS",@progbits,1
.Lname:	.asciz "{"long " * number}name {number}"
	.section .debug_info,""
	.long {length}, .debug_abbrev, .Lname
	.quad f{number}
	.fill {length}, 1, 7
"""


def link_units(shop, linker, kind, order, has_lengths=True):
    """The plan has the objects in order, and the linker is given them in this one."""
    shop.compile({f"u{n}.s": unit(n, 1 + n * has_lengths) for n in range(UNITS)})
    shop.run([linker, kind, *(f"u{n}.o" for n in order), "-o", "out"])
    plan = shop.plan(" ".join([kind, *(f"u{n}.o" for n in range(UNITS))]))
    return plan, Patch((shop / "out").read_bytes())


def assert_all_checked(audit, kind):
    assert (audit.findings, audit.unchecked) == ([], {})
    if kind == "-r":
        assert audit.checked == 3 * UNITS
    else:
        note = f"debug sections, which the total leaves out: {3 * UNITS} relocations checked"
        assert note in notes_of(audit)


def shuffled():
    return random.Random(1).sample(range(UNITS), UNITS)


@pytest.mark.parametrize("linker", LINKERS[:-1])  # mold 1.10's -r is among the known bugs.
@pytest.mark.parametrize("kind", ["-r", "-shared"])
@pytest.mark.parametrize("has_lengths", [True, False])
def test_another_order_of_objects_draws_no_finding(shop, linker, kind, has_lengths):
    plan, patch = link_units(shop, linker, kind, shuffled(), has_lengths)
    assert_all_checked(audit_output(plan, bytes(patch.data)), kind)


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("order", [range(UNITS), shuffled()])
def test_debug_sections_are_placed_without_a_search(shop, monkeypatch, linker, order):
    plan, patch = link_units(shop, linker, "-shared", order)
    monkeypatch.delattr(finder.Finder, "places")
    assert_all_checked(audit_output(plan, bytes(patch.data)), "-shared")


@pytest.mark.parametrize("order", [range(UNITS), shuffled()])
@pytest.mark.parametrize(
    ("offset", "words"),
    [(0, "lacks"), (4, "which is not where"), (8, "should  b'"), (12, "holds"), (20, "lacks")],
)
def test_a_fault_is_blamed_on_its_own_object(shop, order, offset, words):
    plan, patch = link_units(shop, "ld", "-shared", order)
    start = sum(21 + n for n in order[:5])
    patch.poke(".debug_info", start + offset, plus(64 + 1), 1)
    (finding,) = audit_output(plan, bytes(patch.data)).findings
    assert_found([finding], UNLOADED, words)
    assert f"u{order[5]}.o" in finding.message
    assert not finding.others


def test_a_search_that_runs_out_leaves_its_section_unchecked(shop, monkeypatch):
    plan, patch = link_units(shop, "ld", "-r", range(UNITS))
    patch.poke(".debug_info", 0, 99)
    monkeypatch.setattr(finder, "_LEAST_BUDGET", 0)
    monkeypatch.setattr(finder, "_SCANS_OF_OUTPUT", 0)
    audit = audit_output(plan, bytes(patch.data))
    assert (audit.findings, audit.unchecked) == ([], {"their section fits in too many places": 3})


def test_a_look_alike_does_not_vouch_for_a_changed_section(shop):
    sections = (f'.section .text,"ax",@progbits,unique,{n}\ncall f\n' for n in range(1, 4))
    shop.compile({"a.s": "".join(sections)})
    shop.run("ld -r a.o -o out")
    patch = Patch((shop / "out").read_bytes())
    assert audit_output(shop.plan("-r a.o"), bytes(patch.data)).checked == 3
    patch.relocation(".text", "f", 1, addend=0)
    audit = audit_output(shop.plan("-r a.o"), bytes(patch.data))
    assert audit.unchecked == {"their section is right only where another lies": 1}


def test_a_type_that_differs_only_in_its_high_bits_is_another_type(shop):
    shop.compile({"a.s": "f: call g"})
    shop.run("ld -r a.o -o out")
    patch = Patch((shop / "out").read_bytes()).relocation(".text", "g", info=plus(1 << 16))
    findings = audit_output(shop.plan("-r a.o"), bytes(patch.data)).findings
    assert_found(findings, PARTIAL, "no such relocation")


@pytest.mark.parametrize("linker", LINKERS[:-1])
def test_the_unwind_record_of_no_code_may_be_dropped(shop, linker):
    """GCC makes such records for cold parts that turn out to be empty."""
    empty, whole = ".cfi_startproc\n.cfi_endproc\n", ".cfi_startproc\nret\n.cfi_endproc\n"
    shop.compile({"a.s": ".globl f\nf:\n" + empty + whole + empty})
    shop.run(f"{linker} -r a.o -o out")
    audit = audit_output(shop.plan("-r a.o"), (shop / "out").read_bytes())
    assert (audit.findings, audit.unchecked) == ([], {})


def test_runs_of_any_size_differ_by_any_one_byte():
    left = random.Random(0).randbytes(70)
    starts, sizes = np.full(67, 3), np.arange(67)
    for changed in range(len(left)):
        right = b"?" + left[:changed] + bytes([left[changed] ^ 1]) + left[changed + 1 :]
        expected = [not 3 <= changed < 3 + size for size in range(67)]
        assert equal_runs(left, starts, right, starts + 1, sizes).tolist() == expected


def test_deleted_bytes_are_counted_within_their_own_section():
    runs = [(1, 0, 2), (1, 4, 0), (1, 6, 4), (3, 2, 2)]
    deletions = Deletions(*np.array(runs).T)
    places = [(section, offset) for section in range(5) for offset in range(-1, 13)]
    expected = [
        sum(min(max(offset - start, 0), size) for own, start, size in runs if own == section)
        for section, offset in places
    ]
    assert deletions.before(*np.array(places).T).tolist() == expected
