"""The columns say what the plan's own records do, for objects of either class."""

import pytest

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
