"""The columns say what the plan's own records do, for objects of either class."""

import struct

import numpy as np
import pytest

from linkmodel.formats.elf.eh_frame import is_eh_frame, split_eh_frame
from linkmodel.formats.elf.mergeable import split_mergeable
from linkmodel.link.columns import NONE

SOURCES = {
    "a.c": "extern int b; static int own = 2; __attribute__((weak)) int c = 1;"
    "int main(void) { return b + c + own++; }",
    "b.c": "int b = 3, c = 4, *p = &b + 1; __attribute__((common)) int d;",
}


@pytest.mark.parametrize("flags", ["", "-m32"])
def test_each_site_has_its_fields_and_its_target(shop, flags):
    shop.compile(SOURCES, f"-fno-pic {flags}")
    plan = shop.plan("-e main a.o b.o")
    inputs, targets, sites = plan.inputs, plan.target_columns, plan.inputs.sites
    listed = [(f, s, r) for f in plan.objects for s in f.sections for r in s.relocations]
    assert len(listed) == len(sites.section) > 5
    for n, (file, section, relocation) in enumerate(listed):
        assert inputs.all_sections[sites.section[n]] is section
        assert plan.is_live[sites.section[n]]
        fields = sites.offset[n], sites.type[n], sites.addend[n]
        assert fields == (relocation.offset, relocation.type, relocation.addend)
        target, symbol = plan.targets[file][relocation.symbol], sites.symbol[n]
        assert inputs.all_sections[targets.section[symbol]] is target.definition.section
        assert targets.value[symbol] == target.definition.value
        name = targets.name[symbol]
        assert target.is_local if name == NONE else targets.names[name] is target
    common = targets.name == targets.names.index(plan.symbols["d"])
    assert targets.section[common].tolist() == [NONE]


SPLIT = {
    "a.cc": "inline int twice(int x) { if (x) throw x; return 2 * x; } double d() { return 2.5; }"
    'const wchar_t *wide() { return L"w\\x100" "de"; } const char *text() { return "text"; }'
    "int main() { try { return twice(0); } catch (int) { return *text(); } }",
    "b.cc": "inline int twice(int x) { if (x) throw x; return 2 * x; }"
    'auto keep = twice; const char *more(int x) { return x ? "more" : ""; }',
}


def test_frames_are_those_of_each_section(shop):
    shop.compile(SPLIT, "-O1 -fno-inline -ffunction-sections")
    plan = shop.plan("-e main a.o b.o")
    inputs, frames = plan.inputs, plan.frames
    listed = [(s, record) for s in plan.live if is_eh_frame(s) for record in split_eh_frame(s)]
    assert len(listed) == len(frames.section) > 8
    for n, (section, record) in enumerate(listed):
        file = plan.live[section]
        assert inputs.all_sections[frames.section[n]] is section
        assert (frames.offset[n], frames.size[n]) == (record.offset, record.size)
        sites = frames.sites_of(np.array([n]))
        assert inputs.sites.offset[sites].tolist() == [r.offset for r in record.relocations]
        if record.cie is None:
            assert frames.cie[n] == frames.function[n] == frames.code[n] == NONE
        else:
            assert (listed[frames.cie[n]][0], frames.offset[frames.cie[n]]) == (section, record.cie)
            assert frames.function[n] == sites[0]
            code = file.section_of(file.symbols[record.function.symbol])
            assert inputs.all_sections[frames.code[n]] is code


def test_merged_entries_are_found_by_their_places(shop):
    shop.compile(SPLIT, "-O1 -fno-inline")
    plan = shop.plan("-e main a.o b.o")
    entries = plan.entries
    wide, constant = "w\u0100de\0".encode("utf-32-le"), struct.pack("<d", 2.5)
    assert sorted(entries.contents()) == sorted([wide, constant, b"text\0", b"more\0", b"\0"])
    for n, section in enumerate(plan.inputs.listed(entries.section)):
        assert (entries.offset[n], entries.contents()[n]) in split_mergeable(section)
    last = entries.offset + entries.size - 1
    assert entries.at(entries.section, last).tolist() == list(range(5))
    for outside in (last * 0 - 1, plan.inputs.sections.size[entries.section]):
        assert set(entries.at(entries.section, outside)) == {NONE}
    assert set(entries.at(last * 0 + NONE, last)) == set(entries.at(last * 0, last)) == {NONE}
