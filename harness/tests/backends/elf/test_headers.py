"""Header fields, dynamic tags and permissions that nothing calls for do not pass."""

import pytest

import patching
from crossing import on
from linkmodel.formats.elf.abi import DF, DF_1, DT, PF, PT
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Code
from patching import LINKS, Patch, assert_found, cases, plus
from workshop import LINKERS

bench = patching.bench

HEADER, SEGMENTS, TAGS = "structure.header", "structure.segments", "structure.dynamic-tags"
PERMISSIONS = "layout.least-permissions"


def ident(index, value):
    return lambda patch: patch.header(ident=lambda i: i[:index] + bytes([value]) + i[index + 1 :])


def new_tag(tag, text):
    return lambda patch: patch.tag(DT.DEBUG, patch.string(text), becomes=tag)


def empty_load(**fields):
    return lambda patch: patch.segment(PT.GNU_RELRO, type=PT.LOAD, filesz=0, memsz=0, **fields)


def drop_dynamic_bytes(patch):
    patch.segment(PT.DYNAMIC, filesz=0)


@cases(
    ("lib", HEADER, "version 1 of OS ABI 0", ident(8, 1)),
    ("lib", HEADER, "padding of e_ident", ident(15, 1)),
    ("static", SEGMENTS, "beyond a process's", empty_load(vaddr=1 << 50)),
    ("lib", SEGMENTS, "listed after higher", empty_load(vaddr=0, offset=0)),
    ("lib", SEGMENTS, "the segment is empty", empty_load(offset=plus(1))),
    ("pie", SEGMENTS, "not at PT_PHDR's", lambda p: p.segment(PT.PHDR, filesz=0, vaddr=0)),
    ("lib", "structure.dynamic", "no bytes in the file", drop_dynamic_bytes),
    ("static", "structure.tls", "that much memory", lambda p: p.segment(PT.TLS, align=1 << 40)),
    ("pie", TAGS, "DT_AUDIT", new_tag(0x6FFFFEFC, "other")),
    ("pie", TAGS, "DT_FILTER", new_tag(0x7FFFFFFF, "other")),
    ("pie", TAGS, "DT_RUNPATH of 'other'", new_tag(DT.RUNPATH, "other")),
    ("pie", TAGS, "DT_SONAME libdep.so", new_tag(DT.SONAME, "libdep.so")),
    ("pie", TAGS, "without -Bsymbolic", lambda p: p.tag(DT.DEBUG, becomes=DT.SYMBOLIC)),
    ("pie", TAGS, "but has none", lambda p: p.tag(DT.DEBUG, becomes=DT.TEXTREL)),
    ("pie", TAGS, "DF_1_NODEFLIB", lambda p: p.tag(DT.FLAGS_1, plus(DF_1.NODEFLIB))),
    ("lib", TAGS, "DF_1_INTERPOSE", lambda p: p.tag(DT.FLAGS_1, plus(DF_1.INTERPOSE))),
    ("copy", TAGS, "without -pie", lambda p: p.tag(DT.DEBUG, DF_1.PIE, becomes=DT.FLAGS_1)),
    ("pie", "structure.pie-flag", "despite -pie", lambda p: p.drop(DT.FLAGS_1)),
    ("static", PERMISSIONS, "both writable and", lambda p: p.segment("RX", flags=7)),
    ("static", PERMISSIONS, "RWX segment", lambda p: p.segment("RW", flags=7)),
    ("static", PERMISSIONS, "holds no code", lambda p: p.segment("R", flags=5)),
    ("pie", PERMISSIONS, "symbol table is writable", lambda p: p.segment("R", flags=6)),
)
def test_a_changed_output_is_found(bench, link, rule, words, change):
    assert_found(bench.findings(link, change), rule, words)


@pytest.mark.parametrize(
    ("link", "words", "change"),
    [
        ("pie", "tag 0x6ffffdf8 is unknown", lambda p: p.drop(DT.DEBUG)),
        ("pie", "unknown flags 0x4", lambda p: p.tag(DT.FLAGS_1, plus(4))),
        ("pie", "table that is not there", lambda p: p.tag(DT.DEBUG, 8, becomes=DT.RELRSZ)),
        ("static", "type 0x6474e559 is unknown", lambda p: p.segment(PT.GNU_STACK, type=plus(8))),
        ("static", "without -z stack-size", lambda p: p.segment(PT.GNU_STACK, memsz=1 << 20)),
        ("static", "has p_flags 0x4", lambda p: p.segment(PT.GNU_STACK, flags=PF.R)),
        ("static", "unknown p_flags", lambda p: p.segment("RX", flags=plus(8))),
        ("static", "ends in zeros", lambda p: p.segment("RX", memsz=plus(8))),
        ("lib", "inputs need at most", lambda p: p.segment(PT.TLS, memsz=1 << 16)),
        ("pie", "PT_INTERP is not loaded", lambda p: p.segment(PT.INTERP, vaddr=plus(1))),
    ],
)
def test_a_value_that_nothing_explains_is_unchecked(bench, link, words, change):
    plan, data = bench.link(LINKS[link])
    before, after = (audit_output(plan, bytes(d)) for d in (data, change(Patch(data)).data))
    assert after.findings == []
    assert any(words in message for message in after.messages(Code.UNCHECKED_TABLE))
    assert after.account.unchecked_loaded > before.account.unchecked_loaded


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("link", ["static", "big", "copy"])
def test_the_headers_of_right_linkers_are_accounted_for(bench, link, linker):
    plan, data = bench.link(LINKS[link], linker)
    audit, patch = audit_output(plan, data), Patch(data)
    header = patch.elf.header
    own = [(0, header.phoff + header.phnum * header.phentsize)]
    own += [(s.offset, s.filesz) for s in patch.image.segments if s.type in (PT.DYNAMIC, PT.INTERP)]
    assert not audit.messages(Code.UNCHECKED_TABLE)
    for left in audit.account.ranges:
        assert not any(at < left.offset + left.size and left.offset < at + n for at, n in own)


def audited(shop, arguments, linked_as=None, change=lambda patch: patch, linker="ld"):
    shop.run(f"{linker} {linked_as or arguments} -o out")
    patch = change(Patch((shop / "out").read_bytes()))
    return audit_output(shop.plan(arguments), bytes(patch.data))


CONSTANT = "const int step = 0x12345; int main(void) { return *(volatile int *)&step; }"


def test_a_search_path_that_may_come_from_the_environment_is_unchecked(shop):
    shop.compile({"lib.c": "int one = 1;"}, "-fPIC")
    audit = audited(shop, "-shared lib.o", "-shared lib.o -rpath /opt/lib")
    assert audit.findings == []
    assert "LD_RUN_PATH" in audit.messages(Code.UNCHECKED_TABLE)[0]


def test_a_library_with_initial_exec_tls_must_say_so(shop):
    shop.compile({"lib.s": "mov level@GOTTPOFF(%rip), %rax"})
    assert audited(shop, "-shared lib.o").findings == []
    audit = audited(shop, "-shared lib.o", change=lambda p: p.tag(DT.FLAGS, plus(-DF.STATIC_TLS)))
    assert_found(audit.findings, TAGS, "DF_STATIC_TLS")


def test_thread_local_bytes_need_an_alignment_that_is_not_zero(shop):
    shop.compile({"lib.c": "__thread char flag = 1;"}, "-fPIC")
    audit = audited(shop, "-shared lib.o", change=lambda p: p.segment(PT.TLS, align=0))
    assert_found(audit.findings, "structure.tls", "no power of two")


@pytest.mark.needs("ld.lld")
def test_thread_local_zeros_are_not_copied_from_a_word_that_the_loader_fills(shop):
    source = "__thread long first = 0x1234567, second; void *const own = (void *)&own;"
    shop.compile({"lib.c": source}, "-fPIC")
    link = {"arguments": "-shared lib.o", "linker": "ld.lld"}
    assert audited(shop, **link).findings == []
    audit = audited(shop, **link, change=lambda p: p.segment(PT.TLS, filesz=plus(8)))
    assert_found(audit.findings, "structure.tls", "may not start as zeros")


def test_the_entry_point_is_held_to_a_number_and_to_an_absolute_symbol(shop):
    shop.compile({"main.s": ".globl fixed\n.set fixed, 0x1234\nnop"})
    for arguments in ("main.o -e fixed", "main.o -e 0x1234", "main.o"):
        audit = audited(shop, arguments)
        assert (audit.findings, audit.messages(Code.UNCHECKED_TABLE)) == ([], [])
    assert_found(audited(shop, "main.o -e fixed", "main.o").findings, "structure.entry", "0x1234")
    assert audited(shop, "main.o -e 0x1234", "main.o -e 0x1235").messages(Code.UNCHECKED_TABLE)


def test_a_static_c_library_must_be_able_to_read_the_program_headers(shop):
    shop.compile({"main.c": CONSTANT + "void __libc_start_main(void) {}"})
    audit = audited(shop, "start.o main.o", change=lambda p: p.segment("R", type=PT.NULL))
    assert_found(audit.findings, SEGMENTS, "the C library reads them")


@pytest.mark.parametrize(
    ("place", "rule", "words"),
    [(".data", "got.reserved", "lib.o:.data lies"), (".text", "structure.dynamic", "writable")],
)
@pytest.mark.parametrize("cpu", [pytest.param("riscv64", marks=on("riscv64", "ld"))])
def test_the_reserved_words_are_written_even_if_nothing_is_lazy(shop, cpu, place, rule, words):
    shop.write({"lib.s": "call far@plt\n.data\n.globl table\ntable: .quad 1, 2, 3"})
    shop.run(f"{cpu}-linux-gnu-as -fpic lib.s -o lib.o")
    link = {"arguments": "-shared -z now lib.o", "linker": f"{cpu}-linux-gnu-ld"}
    assert audited(shop, **link).findings == []
    audit = audited(shop, **link, change=lambda p: p.tag(DT.PLTGOT, p.named(place).address))
    assert_found(audit.findings, rule, words)


def test_constants_may_lie_with_the_code_unless_an_option_parts_them(shop):
    shop.compile({"main.c": CONSTANT})
    mixed = "start.o main.o -z noseparate-code"
    assert audited(shop, "start.o main.o", mixed).findings == []
    audit = audited(shop, "start.o main.o -z separate-code", mixed)
    assert_found(audit.findings, PERMISSIONS, "despite -z separate-code")


def test_constants_may_not_be_writable(shop):
    shop.compile({"main.c": CONSTANT})
    audit = audited(shop, "start.o main.o", change=lambda p: p.segment(p.image.loads[2], flags=6))
    assert_found(audit.findings, PERMISSIONS, "main.o:.rodata is writable")


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize(
    "sections",
    [
        '.section .patched,"awx"\n.quad 0x1122334455667788',
        '.section .text.table,"aw"\n.quad 0x1122334455667788',
        '.section .rodata.counter,"aw"\n.quad 0x1122334455667788',
        '.section .data.code,"ax"\n.quad 0x1122334455667788',
        '.section .text.far,"ax"\n.balign 0x200000\n.quad 0x1122334455667788',
    ],
)
def test_inputs_may_call_for_wider_permissions(shop, linker, sections):
    shop.compile({"main.c": CONSTANT + "int level = 7;", "odd.s": sections})
    audit = audited(shop, "start.o main.o odd.o", linker=linker)
    assert PERMISSIONS not in [finding.rule for finding in audit.findings]
