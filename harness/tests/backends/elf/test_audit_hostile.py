"""Whatever the output holds, the audit ends, with findings and not with an exception."""

import pytest

from audited import build_sampler, link
from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import PF, PT
from linkmodel.formats.elf.elf_class import ELF64
from linkspec.backends.elf.audit.output import audit_output

pytestmark = pytest.mark.usefixtures("both_ways")


def use_fully(result, plan):
    for name in plan.symbols:
        result.address_of(name)
        result.confirms_resolution(name)
    for section in plan.live:
        result.sites(section)


@pytest.mark.parametrize("filling", [b"\0", b"\x25\0\0\0\0\0\0\0"])
def test_a_huge_segment_of_one_pattern(shop, filling):
    plan, data = link(shop, "ld", build_sampler(shop, "static") + " -s")
    header = read_image("app", data).header
    body = filling * ((1 << 20) // len(filling))
    load = ELF64.phdr.pack(PT.LOAD, PF.R | PF.W | PF.X, 0, 0x400000, 0, len(body), 1 << 40, 0x1000)
    start = data[: header.phoff] + load + bytes((header.phnum - 1) * ELF64.phdr.size)
    result = audit_output(plan, start + body)
    assert 0 < len(result.findings) < 12
    use_fully(result, plan)
