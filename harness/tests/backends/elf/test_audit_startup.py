"""Outputs whose every site means the right thing, and that still fail as they start or unwind."""

import pytest

from audited import link, rules, text
from linkmodel.arch.x86_64 import X86_64, R
from linkmodel.formats.elf.abi import PT
from linkspec.backends.elf.audit.output import audit_output
from patching import Patch

pytestmark = pytest.mark.usefixtures("both_ways")

VALID = "relocation.dynamic-is-valid"
DYNAMIC = f"-dynamic-linker {X86_64.interpreter}"


def spoilt(shop, arguments, change):
    plan, data = link(shop, "ld", arguments)
    assert audit_output(plan, data).findings == []
    patch = Patch(data)
    change(patch)
    return audit_output(plan, bytes(patch.data))


@pytest.mark.parametrize(("binding", "found"), [("lazy", [VALID]), ("now", [])])
def test_a_lazy_table_holds_only_what_can_be_bound_lazily(shop, binding, found):
    shop.compile({"call.s": "call far@PLT"})
    result = spoilt(
        shop, f"-shared call.o -z {binding} -z norelro", lambda p: p.poke(".rela.plt", 8, 6)
    )
    assert rules(result) == found


@pytest.mark.parametrize(
    ("label", "found"),
    [("_dl_relocate_static_pie", ["resolution.weak-undefined-is-zero"]), ("other", [])],
)
def test_glibcs_static_pie_cannot_leave_a_weak_name_to_the_loader(shop, label, found):
    code = f".globl _start, {label}\n.weak w\n_start: {label}: mov w@GOTPCREL(%rip), %rax"
    shop.compile({"main.s": code})
    patch = Patch(link(shop, "ld", f"-pie main.o {DYNAMIC} -z dynamic-undefined-weak")[1])
    assert [r.type for r in patch.image.relocations] == [R.GLOB_DAT]
    patch.segment(PT.INTERP, type=PT.NULL)
    plan = shop.plan("-pie main.o --no-dynamic-linker")
    assert rules(audit_output(plan, bytes(patch.data))) == found


def test_nothing_relocates_a_fixed_program_without_a_loader(shop):
    shop.compile({"main.s": ".globl _start\n_start: ret\n.data\n.quad _start"})
    patch = Patch(link(shop, "ld", "-pie main.o --no-dynamic-linker -Ttext-segment=0x400000")[1])
    result = audit_output(shop.plan("main.o"), bytes(patch.header(type=2).data))
    assert rules(result) == ["structure.dynamic-tags", VALID]  # It still has DF_1_PIE.
    assert "never applied" in text(result)


def test_a_relaxed_tls_sequence_keeps_the_registers_that_a_call_keeps(shop):
    shop.compile({"main.c": "__thread int x = 1; int main(void) { return x; }"}, "-O1 -fPIC")

    def use_rbx(patch):
        at = patch.named(".text").data.index(b"\x64\x48\x8b\x04\x25")
        patch.poke(".text", at + 3, 0x1C, 1).poke(".text", at + 11, 0x83, 1)

    assert "a register that a call must keep" in text(spoilt(shop, "start.o main.o", use_rbx))


def test_old_constructors_are_turned_round_in_an_init_array(shop):
    shop.compile({"c.s": 'a: ret\nb: nop\nret\n.section .ctors,"aw"\n.quad a, b'})

    def swap(patch):
        first, second = (r.addend for r in patch.image.relocations)
        patch.poke(".rela.dyn", 16, second, 8).poke(".rela.dyn", 40, first, 8)

    assert "not turned round" in text(spoilt(shop, "-shared c.o", swap))


def test_registered_unwind_records_keep_their_terminator(shop):
    frames = '.section .eh_frame,"a",@unwind\n'
    shop.compile(
        {
            "begin.s": f"{frames}mark:\n.text\n.globl _start\n_start: lea mark(%rip), %rdi",
            "code.s": ".cfi_startproc\nret\n.cfi_endproc",
            "end.s": f"{frames}.long 0",
        }
    )

    def overwrite(patch):
        patch.poke(".eh_frame", patch.named(".eh_frame").size - 4, 0x10203)

    assert "no terminator" in text(spoilt(shop, "begin.o code.o end.o", overwrite))


@pytest.mark.needs("ld.lld")
def test_a_static_program_that_names_the_loader_cannot_start(shop):
    shop.compile({"main.c": "int main(void) { return 7; }"})
    arguments = "-static start.o main.o -dynamic-linker /lib64/ld-linux-x86-64.so.2"
    for linker, found in (("ld", []), ("ld.lld", ["structure.interpreter"])):
        assert rules(audit_output(*link(shop, linker, arguments))) == found
        assert (shop.run("./app", check=False).returncode == 7) == (not found)
