"""What mold 2.42 leaves where no correct program looks is no finding. Nearby faults are."""

import struct

import pytest

from audited import link, patched, rules
from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import PT
from linkspec.backends.elf.audit.output import audit_output

TOMBSTONE = 2**31 - 1, 0
FRAMES = """
    .globl main; main: .cfi_startproc; xor %eax, %eax; ret; .cfi_endproc
    last: .cfi_startproc; {}; .cfi_endproc
"""


@pytest.mark.needs("ld.lld-22")
@pytest.mark.parametrize(("body", "wanted"), [("", set()), ("ret", {"unwind.search-table"})])
def test_only_an_empty_fde_may_have_a_tombstone_in_the_search_table(shop, body, wanted):
    shop.compile({"main.s": FRAMES.format(body)})
    plan, data = link(shop, "ld.lld-22", "--eh-frame-hdr start.o main.o")
    image = read_image("app", data)
    table = image.segment(PT.GNU_EH_FRAME)
    assert audit_output(plan, data).findings == []
    changed = patched(image, table.vaddr + table.memsz - 8, struct.pack("<ii", *TOMBSTONE))
    assert set(rules(audit_output(plan, changed))) == wanted


@pytest.mark.parametrize(("definition", "is_wrong"), [("", False), ("v: .long 1", True)])
def test_only_an_undefined_weak_tls_reference_may_be_left_unrelocated(shop, definition, is_wrong):
    source = f"""
        .weak v; .type v, %tls_object
        .globl main; main: movabs $0x1122334455667788, %rcx; mov v@gottpoff(%rip), %rax
        movabs $0x1234567812345678, %rcx; ret
        .section .tdata, "awT"; .long 7; {definition}
    """
    shop.compile({"main.s": source})
    plan, data = link(shop, "ld", "-static start.o main.o")
    site = data.index(bytes.fromhex("8877665544332211")) + 8
    unrelocated = data[:site] + bytes.fromhex("488b0500000000") + data[site + 7 :]
    assert unrelocated != data
    assert bool(audit_output(plan, unrelocated).findings) == is_wrong
