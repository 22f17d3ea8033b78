"""The records that --emit-relocs leaves."""

import pytest

from audited import build_sampler, link
from cross import CPUS, Cross
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Code
from patching import Patch, assert_found, plus
from workshop import Workshop

RULE = "table.emitted-relocations"
SIZE = 24


@pytest.fixture(scope="module")
def sampler(tmp_path_factory):
    """Its GOT loads and TLS sequences are rewritten, and it has strings and debug sections."""
    shop = Workshop(tmp_path_factory.mktemp("emitted"))
    return shop, build_sampler(shop, "relaxed", "-g -DNO_IFUNC") + " --emit-relocs"


def outcome(plan, data):
    audit = audit_output(plan, bytes(data))
    return audit.findings, [r.message for r in audit.reasons if r.code is Code.UNCHECKED_OPTION]


@pytest.mark.parametrize(
    "linker",
    [
        pytest.param(n, marks=pytest.mark.needs(n))
        for n in ("ld", "ld.gold", "ld.lld-22", "ld.linkspec")
    ],
)
def test_right_records_pass(sampler, linker):
    shop, arguments = sampler
    assert outcome(*link(shop, linker, arguments)) == ([], [])


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("is_model", [False, True])
def test_right_records_pass_on_other_cpus(shop, cpu, is_model):
    cross = Cross(shop, cpu)
    source = """
        __thread int own; static int count; int total = 3;
        __attribute__((noinline)) const char *name(int n) { return n ? "some" : "none"; }
        int main(void) { return own++ + count++ + total + *name(total); }
    """
    cross.start()
    cross.compile({"main.c": source}, "-O1 -g -fno-pic")
    linker, arguments = f"{cross.arch.triple}-ld", "-q start.o main.o"
    shop.run(f"{'ld.linkspec' if is_model else linker} {arguments}")
    plan, data = shop.plan(arguments), (shop / "a.out").read_bytes()
    assert outcome(plan, data) == ([], [])
    shop.run(f"{linker} start.o main.o")
    assert_found(outcome(plan, (shop / "a.out").read_bytes())[0], RULE, "has no record")


def record(patch, table, symbol):
    """The offset in its table of the first record against this symbol."""
    data = patch.named(table).data
    indices = (
        int.from_bytes(data[at + 12 : at + 16], "little") for at in range(0, len(data), SIZE)
    )
    return SIZE * list(map(patch.elf.symbol_name, indices)).index(symbol)


def changed(table, symbol, field, value):
    def change(patch):
        new = patch.index(value, ".symtab") if isinstance(value, str) else value
        patch.poke(table, record(patch, table, symbol) + field, new)

    return change


def test_each_fault_is_found(sampler):
    shop, arguments = sampler
    plan, data = link(shop, "ld", arguments)
    for words, change in [
        ("it has no record", changed(".rela.data", "other_data", 0, plus(1))),
        ("no input has a relocation", changed(".rela.data", "other_data", 0, plus(1))),
        ("is R_X86_64_32 against", changed(".rela.data", "other_data", 8, 10)),
        ("is R_X86_64_64 against helper", changed(".rela.data", "other_data", 12, "helper")),
        ("against other_data+0x4", changed(".rela.data", "other_data", 16, 4)),
        ("against main", changed(".rela.text", "other_tls", 12, "main")),
        ("its record is", changed(".rela.data", ".rodata", 16, plus(1))),
        ("its record is", changed(".rela.init_array", ".text", 16, plus(1))),
        ("its record is", changed(".rela.debug_info", ".debug_str", 16, plus(1))),
        ("its record is", changed(".rela.debug_info", ".debug_abbrev", 16, plus(1))),
        ("lies outside", lambda p: p.section(".rela.data", info=p.named(".text").number)),
        ("does not lead to .symtab", lambda p: p.section(".rela.data", link=0)),
        ("does not exist", changed(".rela.data", "other_data", 12, 9999)),
    ]:
        patch = Patch(data)
        change(patch)
        assert_found(outcome(plan, patch.data)[0], RULE, words)


def test_a_rewritten_instruction_may_not_have_a_type_that_the_cpu_lacks(sampler):
    shop, arguments = sampler
    plan, data = link(shop, "ld", arguments)
    private, unknown = Patch(data), Patch(data)
    changed(".rela.text", "other_tls", 8, 256)(private)
    assert_found(outcome(plan, private.data)[0], RULE, "no ABI has the type")
    changed(".rela.text", "other_tls", 8, 200)(unknown)
    findings, (unchecked,) = outcome(plan, unknown.data)
    assert findings == []
    assert "their types are unknown" in unchecked


def test_without_section_headers_the_option_is_unchecked(sampler):
    shop, arguments = sampler
    plan, data = link(shop, "ld", arguments)
    findings, unchecked = outcome(plan, Patch(data).header(shoff=0, shnum=0, shstrndx=0).data)
    assert (findings, len(unchecked)) == ([], 1)


@pytest.mark.needs("ld.lld-22")
def test_a_record_that_refers_to_eh_frame_may_have_no_symbol(shop):
    text = '.globl _start; _start: mov $begin, %eax; .section .eh_frame,"a",@unwind; begin:'
    framed = ".cfi_startproc; ret; .cfi_endproc"
    shop.compile({"begin.s": text, "framed.s": framed})
    assert outcome(*link(shop, "ld.lld-22", "--emit-relocs begin.o framed.o")) == ([], [])


def test_an_unloaded_section_may_have_an_address(shop):
    shop.compile({"a.s": '.globl _start; _start: ret; .section .extra,""; .quad _start'})
    plan, data = link(shop, "ld", "--emit-relocs a.o")
    patch = Patch(data).section(".extra", addr=0x6000).poke(".rela.extra", 0, plus(0x6000), 8)
    assert outcome(plan, patch.data) == ([], [])
