"""The checks of bytes, headers and tables that only other CPUs need, each shown failing."""

import pytest

from audited import rules, text
from crossing import audit_for, compile_for, link_for, on, pairs
from linkmodel.formats.elf.abi import DT, EM, PT
from linkspec.backends.elf.audit.output import audit_output
from patching import Patch, assert_found, plus
from reasons import notes_of

SOURCES = {
    "main.c": """
        int other(int), counter = 7, zeroed[4];
        static int own = 13;
        int *pointer = &own;
        const char *const names[] = {"alpha", "bravo"};
        __thread int slot = 5;
        int main(int n) { return other(own++) + counter + zeroed[n] + *names[n]; }
    """,
    "other.c": "static int own[9] = {3, 4}; int *last = own + 8;"
    "int other(int n) { return own[n] += 0x135; }",
}
LINKS = {
    "lib": "-shared main.o -z relro -z lazy --eh-frame-hdr --hash-style=both",
    "static": "start.o main.o other.o",
    "part": "-r main.o other.o",
}


def findings(shop, cpu, link, change, linker="ld"):
    compile_for(shop, cpu, SOURCES, "-O1 -g -fPIC -funwind-tables")
    plan, data = link_for(shop, cpu, linker, LINKS[link])
    assert text(audit_output(plan, data)) == ""
    patch = Patch(data)
    change(patch)
    return audit_output(plan, bytes(patch.data)).findings


def case(cpu, link, rule, words, change):
    return pytest.param(cpu, link, rule, words, change, marks=on(cpu), id=f"{cpu}-{words}")


def shift_data(patch, distance):
    """The data segment moves in the file, and stays as far into a 4 KiB page."""
    load = patch.find("RW")
    patch.data += bytes(-len(patch.data) % 0x10000 + (load.offset + distance) % 0x10000)
    offset = len(patch.data)
    patch.data += patch.data[load.offset : load.offset + load.filesz]
    patch.segment("RW", offset=offset)


def move_data_mark(patch):
    main = patch.elf.symbols[patch.index("main", ".symtab")]
    patch.symbol("$d", ".symtab", value=main.value + 4, shndx=main.shndx)


def first_addend(patch, section):
    patch.poke(section, patch.named(section).relocations[-1].offset, plus(4))


DYNAMIC, HEADER = "structure.dynamic", "structure.header"


@pytest.mark.parametrize(
    ("cpu", "link", "rule", "words", "change"),
    [
        case("i386", "static", HEADER, "e_machine is 62", lambda p: p.header(machine=EM.X86_64)),
        case("i386", "lib", DYNAMIC, "DT_RELENT is 12", lambda p: p.tag(DT.RELENT, 12)),
        case("i386", "lib", DYNAMIC, "but no DT_RELENT", lambda p: p.drop(DT.RELENT)),
        case("i386", "lib", DYNAMIC, "DT_PLTREL is 7", lambda p: p.tag(DT.PLTREL, DT.RELA)),
        case("i386", "lib", DYNAMIC, "DT_SYMENT is 24", lambda p: p.tag(DT.SYMENT, 24)),
        case("i386", "lib", DYNAMIC, "DT_RELCOUNT is", lambda p: p.tag(DT.RELCOUNT, plus(1))),
        case("i386", "lib", DYNAMIC, "only DT_REL", lambda p: p.tag(DT.RELCOUNT, becomes=DT.RELA)),
        case("i386", "lib", "export.hashed", "DT_GNU_HASH", lambda p: p.poke(".gnu.hash", 16, 0)),
        case(
            *("i386", "lib", "export.attributes", "counter has value"),
            lambda p: p.symbol("counter", value=plus(4)),
        ),
        case(
            *("i386", "lib", "unwind.search-table", "not that function's FDE"),
            lambda p: p.poke(".eh_frame_hdr", 16, plus(4)),
        ),
        case(
            *("i386", "static", "table.unloaded", "R_386_32"),
            lambda p: p.poke(".debug_aranges", 16, plus(1)),
        ),
        case(
            *("i386", "part", "partial.keeps-meaning", "which is something else"),
            lambda p: first_addend(p, ".data.rel.local"),
        ),
        case(
            *("aarch64", "static", "structure.segments", "the pages of 0x10000 bytes"),
            lambda p: shift_data(p, 0x1000),
        ),
        case("aarch64", "static", "table.symbols", "says that data starts", move_data_mark),
        case("riscv64", "lib", HEADER, "e_flags is 0x1,", lambda p: p.header(flags=1)),
        case("riscv64", "part", HEADER, "e_flags is 0x4,", lambda p: p.header(flags=4)),
        case("riscv64", "static", "table.sections", "e_flags is 0x0", lambda p: p.header(flags=0)),
        case(
            *("riscv64", "static", "table.sections", "header for .riscv.attributes"),
            lambda p: p.section(".riscv.attributes", size=plus(-1)),
        ),
        case(
            *("riscv64", "part", "table.attributes", "lacks m in Tag_RISCV_arch"),
            lambda p: p.poke(
                ".riscv.attributes",
                p.named(".riscv.attributes").data.index(b"_m2") + 1,
                ord("q"),
                1,
            ),
        ),
    ],
)
def test_a_change_is_found(shop, cpu, link, rule, words, change):
    assert_found(findings(shop, cpu, link, change), rule, words)


@on("aarch64")
def test_a_tls_block_that_is_far_too_large(shop):
    """Above the thread pointer its size enters no offset, so no site would show this."""
    compile_for(shop, "aarch64", {"main.c": "__thread int n = 77; int main(void) { return n; }"})
    plan, data = link_for(shop, "aarch64", "ld", "start.o main.o")
    result = audit_output(plan, bytes(Patch(data).segment(PT.TLS, memsz=1 << 40).data))
    assert_found(result.findings, "structure.segments", "PT_TLS has p_memsz 0x10000000000")


@on("i386")
def test_a_table_of_descriptors_alone_needs_the_reserved_words(shop):
    source = "__thread int n = 77; int get(void) { return n; }"
    compile_for(shop, "i386", {"main.c": source}, "-O1 -fPIC -mtls-dialect=gnu2")
    plan, data = link_for(shop, "i386", "ld", "-shared main.o")
    patch = Patch(data)
    if DT.PLTGOT in patch.image.tags:
        patch.drop(DT.PLTGOT)
    assert_found(audit_output(plan, bytes(patch.data)).findings, DYNAMIC, "but no DT_PLTGOT")


@on("i386")
def test_a_file_of_the_other_class(shop):
    compile_for(shop, "i386", SOURCES)
    plan, _ = link_for(shop, "i386", "ld", LINKS["static"])
    wide = bytearray(64)
    wide[:7], wide[16:20] = b"\x7fELF\2\1\1", b"\2\0\3\0"
    assert_found(audit_output(plan, bytes(wide)).findings, HEADER, "is not ELF32")


@on("aarch64")
def test_pages_are_as_large_as_the_segments_promise(shop):
    table = "extern int x; int *const table[0x2000] = {&x}; int get(int n) { return *table[n]; }"
    compile_for(shop, "aarch64", {"table.c": table}, "-fPIC")
    shop.run("aarch64-linux-gnu-ld -shared table.o -z relro -z max-page-size=0x1000 -o app")
    plan, patch = shop.plan("-shared table.o"), Patch((shop / "app").read_bytes())
    assert text(audit_output(plan, bytes(patch.data))) == ""
    patch.segment("RX", align=0x10000).segment("RW", align=0x10000)
    found = audit_output(plan, bytes(patch.data)).findings
    assert_found(found, "layout.permissions", "if pages have 0x10000 bytes")
    assert_found(found, "structure.relro", "0x0..0x10000 if pages have 0x10000 bytes")


@on("riscv64")
def test_a_got_among_the_small_data_is_noted_unless_full_relro_is_asked(shop):
    compile_for(shop, "riscv64", SOURCES, "-O1 -fPIC")
    shop.run("riscv64-linux-gnu-ld -shared main.o -z relro -z now -o app")
    patch = Patch((shop / "app").read_bytes())
    relro, got = patch.find(PT.GNU_RELRO), patch.named(".got")
    patch.segment(PT.GNU_RELRO, memsz=min(relro.memsz, got.address - relro.vaddr))
    plain, full = (
        audit_output(shop.plan(f"-shared main.o {options}"), bytes(patch.data))
        for options in ("", "-z relro -z now")
    )
    assert "the GOT slot" not in text(plain)
    assert any("the GOT is kept with the data" in note for note in notes_of(plain))
    assert_found(full.findings, "structure.relro", "the GOT slot of")


FIELDS = {
    "aarch64": [
        ("b.eq far", "b.ne far"),
        ("tbz x1, 3, far", "tbz x1, 4, far"),
        ("movk x2, :abs_g1_nc:far", "movk x3, :abs_g1_nc:far"),
    ],
    "riscv64": [("beq a0, a1, main", "beq a0, a2, main"), ("jal a3, main", "jal a4, main")],
}
FILLERS = {"aarch64": "add x0, x1, 0x123\n", "riscv64": "xori a0, a1, 0x123\n"}


@pytest.mark.parametrize("arguments", ["start.o main.o", "-r main.o"])
@pytest.mark.parametrize(
    ("cpu", "right", "wrong"),
    [pytest.param(cpu, *pair, marks=on(cpu)) for cpu, own in FIELDS.items() for pair in own],
)
def test_the_bits_round_an_immediate_are_checked(shop, cpu, right, wrong, arguments):
    source = f".globl main, far\nmain: {FILLERS[cpu] * 4}{{}}\nfar: ret\n"
    compile_for(shop, cpu, {"main.s": source.format(right), "wrong.s": source.format(wrong)})
    result = audit_for(shop, cpu, "ld", arguments, arguments.replace("main", "wrong"))
    assert set(rules(result)) == {
        "partial.keeps-meaning" if "-r" in arguments else "layout.contents"
    }


@pytest.mark.parametrize(("cpu", "linker"), pairs("ld", "ld.gold", "ld.lld-22"))
def test_right_links_with_compressed_debug_sections(shop, cpu, linker):
    compile_for(shop, cpu, SOURCES, "-O1 -g -gz -fPIC -funwind-tables")
    for name, arguments in LINKS.items():
        result = audit_for(shop, cpu, linker, arguments)
        assert (name, text(result), result.unchecked) == (name, "", {})
        assert not [note for note in notes_of(result) if "unchecked" in note]
