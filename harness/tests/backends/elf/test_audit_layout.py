"""Wrong outputs, each made by a real linker from other inputs or by one change to a right one."""

import pytest

from audited import audit, link, patched, rules, text
from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import PF, PT
from linkspec.backends.elf.audit.output import audit_output

pytestmark = pytest.mark.usefixtures("both_ways")

MAIN = "int level(void); int main(void) { return level(); }"


def with_segment(data, wanted, **changes):
    image = read_image("app", data)
    index, segment = next((n, s) for n, s in enumerate(image.segments) if wanted(s))
    phdr = image.elf.phdr
    offset = image.header.phoff + index * phdr.size
    return data[:offset] + phdr.pack(*segment._replace(**changes)) + data[offset + phdr.size :]


def is_data(segment):
    return segment.type == PT.LOAD and segment.flags & PF.W


def twice(shop, right, wrong, others=None, arguments="start.o main.o", options="", linker="ld"):
    """The output is linked from `wrong`, and held against the plan for `right`."""
    suffix = ".s" if right.lstrip().startswith(".") else ".c"
    shop.compile({f"main{suffix}": right, f"wrong{suffix}": wrong, **(others or {})})
    linked_as = f"{arguments.replace('main.o', 'wrong.o')} {options}"
    return audit(shop, arguments, linked_as, linker)


def test_a_reference_to_the_loser_reads_like_a_compiler_error(shop):
    weak = "__attribute__((weak)) int level(void) { return 1; }"
    shop.compile({"main.c": MAIN, "weak.c": weak, "strong.c": "int level(void) { return 2; }"})
    shop.run("objcopy --weaken strong.o weakened.o")
    result = audit(shop, "start.o main.o weak.o strong.o", "start.o main.o weak.o weakened.o -s")
    (finding,) = result.findings
    address = result.address_of("level")
    assert finding.rule == "resolution.strong-beats-weak"
    assert finding.message == "main.o:.text+0x5  call level  (R_X86_64_PLT32)"
    assert finding.details == (
        f"reaches  {address - 11:#x}  level in weak.o    weak",
        f"should   {address:#x}  level in strong.o  strong",
    )


@pytest.mark.parametrize(
    ("site", "wrong", "reached", "right", "hint"),
    [
        (".data; .quad table+{}", 0, 0, 8, "0x8, which may have been left out"),
        (".data; .quad table+{}", 16, 16, 8, "0x8, which may have been added twice"),
        (".data; .quad table+{}", 12, 12, 8, None),
        (".text; movl $1, table+{}(%rip)", 20, 20, 12, None),
        (".text; lea table+{}(%rip), %rax", 4, 4, 0, "-0x4, which may have been left out"),
    ],
)
def test_a_finding_shows_addresses_with_their_addend(shop, site, wrong, reached, right, hint):
    table = '.data; .globl table; table: .ascii "the 24 bytes of a table."; .size table, 24'
    main = '.text; .globl main; main: lea table(%rip), %rdx; ret; .data; .ascii "main data"; '
    sources = (main + site.format(right), main + site.format(wrong))
    result = twice(shop, *sources, {"t.s": table}, "start.o main.o t.o")
    (finding,) = result.findings

    def place(offset):
        name = f"table+{offset:#x}" if offset else "table"
        return f"{result.address_of('table') + offset:#x}  {name} in t.o"

    hints = [f"the error equals the addend, {hint}"] if hint else []
    assert finding.details == (f"reaches  {place(reached)}", f"should   {place(right)}", *hints)
    assert f"should   {place(0)}" in (finding.details_without_offset or finding.details)


def test_a_zeroed_loser_is_known_by_its_neighbour(shop):
    weak = "__attribute__((weak)) int x; int beside; int get(void) { return beside; }"
    main = "extern int x; int main(void) { return x; }"
    shop.compile({"main.c": main, "weak.c": weak, "strong.c": "int x;"})
    shop.run("objcopy --weaken strong.o weakened.o")
    result = audit(shop, "start.o main.o weak.o strong.o", "start.o main.o weak.o weakened.o -s")
    assert rules(result) == ["resolution.strong-beats-weak"]


def test_a_common_that_beat_a_definition(shop):
    shop.compile({"main.c": "int x; int main(void) { return x; }"}, "-fcommon -fno-pic")
    shop.compile({"strong.c": "int x = 0x12345678;"})
    shop.run("objcopy --weaken strong.o weakened.o")
    result = audit(shop, "start.o main.o strong.o", "start.o main.o weakened.o -s")
    assert rules(result) == ["resolution.strong-beats-common"]


@pytest.mark.needs("ld.mold")
@pytest.mark.parametrize("options", ["", "-s"])
@pytest.mark.parametrize(
    ("second", "rule"),
    [
        ("__attribute__((weak)) int x[1] = {5};", "resolution.common-beats-weak"),
        ("int x[64];", "resolution.common-largest"),
        ("int x[1] __attribute__((aligned(4096)));", "resolution.common-alignment"),
    ],
)
def test_molds_common_faults(shop, second, rule, options):
    main = "int before = 1, x[1], y; int main(void) { return x[0] + y + before; }"
    shop.compile({"main.c": main, "second.c": second}, "-fcommon -fno-pic")
    arguments = f"start.o main.o second.o {options}"
    assert rules(audit(shop, arguments, linker="ld.mold"))[:1] == [rule]
    assert rules(audit(shop, arguments)) == []


def test_a_changed_byte(shop):
    result = twice(shop, "int main(void) { return 0x41; }", "int main(void) { return 0x42; }")
    assert rules(result) == ["layout.contents"]
    assert "main.o:.text+0x5" in text(result)
    assert "holds    42\nshould   41" in text(result)


@pytest.mark.parametrize("unused", ['char unused[] = "not needed";', "void *unused = main;"])
def test_a_missing_section_that_nothing_refers_to(shop, unused):
    main = "int main(void) { return 0; }"
    result = twice(shop, main + unused, main, options="-s")
    assert rules(result) == ["layout.contents"]
    assert "main.o:.data" in text(result)


def test_collected_code_that_an_export_needs(shop):
    shop.compile({"main.c": "int main(void) { return 0; }", "b.c": "int f(void) { return 77; }"})
    result = audit(
        shop, "--gc-sections -u f start.o main.o b.o", "--gc-sections start.o main.o b.o"
    )
    assert "gc.keeps-reachable" in rules(result)


def test_alignment(shop):
    source = '.data\n.balign {}\nx: .ascii "aligned"\n.text\n.globl main\nmain: mov x, %eax\nret\n'
    others = {"pad.s": ".data\n.byte 1\n"}
    result = twice(shop, source.format(64), source.format(1), others, "start.o pad.o main.o")
    assert rules(result) == ["layout.alignment"]


def test_zeros_that_overlap(shop):
    source = ".bss\nx: .zero {}\n.text\n.globl main\nmain: mov x, %eax\nmov y, %eax\nret\n"
    others = {"y.s": ".bss\n.globl y\ny: .zero 64\n"}
    result = twice(shop, source.format(32), source.format(16), others, "start.o main.o y.o -s")
    assert rules(result) == ["layout.no-overlap"]


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        ({"memsz": 8}, "layout.bss"),
        ({"memsz": 40}, "layout.bss"),
        ({"filesz": 0x100, "memsz": 0x1000}, "layout.bss"),
        ({"flags": PF.R}, "layout.permissions"),
    ],
)
def test_a_data_segment_that_is_wrong(shop, changes, rule):
    shop.compile({"main.c": "long x = 3; char z[200]; int main(void) { return x + z[1]; }"})
    plan, data = link(shop, "ld", "start.o main.o")
    found = rules(audit_output(plan, with_segment(data, is_data, **changes)))
    assert rule in found
    assert "relocation.value" not in found


def test_one_writable_and_executable_segment_with_no_tables(shop):
    shop.compile({"main.c": 'int x = 3, z; int main(void) { return x + z + "abc"[z]; }'})
    shop.run("ld -N start.o main.o -o app")
    plan, data = shop.plan("start.o main.o"), (shop / "app").read_bytes()
    bare = data[:40] + bytes(8) + data[48:60] + bytes(4) + data[64:]
    result = audit_output(plan, bare)
    assert (rules(result), result.unchecked) == (["layout.least-permissions"], {})
    assert result.account.unchecked_loaded == 0
    assert result.address_of("z") == next(s.value for s in shop.elf("app").symbols if s.name == "z")


def test_a_string_that_is_another(shop):
    source = 'const char *s = "{}"; int main(void) {{ return *s; }}'
    shop.compile({"main.c": source.format("right"), "wrong.c": source.format("wrong")}, "-O1")
    result = audit(shop, "start.o main.o", "start.o wrong.o")
    assert rules(result) == ["layout.merged"]
    assert "'right\\x00'" in text(result)


def test_locals_of_two_files_confused(shop):
    source = "static int level = {}; int {}(void) {{ return level; }}"
    shop.compile({"main.c": source.format(0x1111, "main"), "b.c": source.format(0x2222, "f")})
    plan, data = link(shop, "ld", "start.o main.o b.o")
    (site,) = audit_output(plan, data).sites(next(s for s in plan.live if str(s) == "b.o:.text"))
    data = patched(read_image("app", data), site.place, (site.field - 4).to_bytes(4, "little"))
    result = audit_output(plan, data)
    assert rules(result) == ["resolution.local-stays-local"]
    assert "level in main.o\nshould" in text(result)
    assert "level in b.o" in text(result)


CONSTRUCTOR = "extern int n; __attribute__((constructor)) static void c(void) {{ n = n * {}; }}"


@pytest.mark.parametrize("options", ["-shared", "start.o"])
def test_constructors_out_of_order(shop, options):
    main = """extern char __init_array_start[], __init_array_end[];
        int n; int main(void) { return __init_array_end - __init_array_start; }"""
    main = "int n;" if options == "-shared" else main
    sources = {"main.c": main, "a.c": CONSTRUCTOR.format(77), "b.c": CONSTRUCTOR.format(99)}
    shop.compile(sources, "-fPIC")
    result = audit(shop, f"{options} main.o a.o b.o", f"{options} main.o b.o a.o")
    assert rules(result) == ["layout.init-order"]


def test_init_fragments_out_of_order(shop):
    fragment = '.section .init,"ax"\nmovabs ${}, %rax\n'
    sources = {
        "a.s": fragment.format("0x1111111111111111"),
        "b.s": fragment.format("0x22222222222"),
    }
    shop.compile({"main.c": "int main(void) { return 0; }", **sources})
    assert rules(audit(shop, "start.o main.o a.o b.o", "start.o main.o b.o a.o")) == [
        "layout.init-order"
    ]


def test_a_set_with_a_stranger_in_it(shop):
    entry = 'static int e __attribute__((used, section("set"))) = {};'
    main = "extern int __start_set[], __stop_set[]; int main() { return __stop_set - __start_set; }"
    shop.compile({"main.c": main, "a.c": entry.format(0x7171), "b.c": entry.format(0x7272)})
    assert rules(audit(shop, "start.o main.o a.o", "start.o main.o a.o b.o -s")) == [
        "layout.start-stop"
    ]


@pytest.mark.parametrize("name", ["_end", "_etext", "_edata", "__ehdr_start"])
def test_a_linker_made_name_that_is_not_what_it_says(shop, name):
    shop.compile(
        {"main.c": f"extern char {name}[]; char *p = {name}, z[9]; int main() {{ *z = *p; }}"}
    )
    plan, data = link(shop, "ld", "start.o main.o -s")
    right = audit_output(plan, data)
    assert rules(right) == []
    main = right.address_of("main").to_bytes(8, "little")
    spoilt = patched(read_image("app", data), right.address_of("p"), main)
    assert rules(audit_output(plan, spoilt)) == ["resolution.linker-made"]


def test_the_entry_point(shop):
    shop.compile({"main.c": "int main(void) { return 0; }"})
    assert rules(audit(shop, "start.o main.o", "-e main start.o main.o")) == ["structure.entry"]


def test_a_function_without_its_unwind_record(shop):
    shop.compile({"main.c": "int main(void) { return 0; }"})
    shop.run("objcopy -R .eh_frame -R .rela.eh_frame main.o bare.o")
    assert rules(audit(shop, "start.o main.o", "start.o bare.o")) == ["unwind.frames"]


TWINS = """int f(int x) { return x * 1234567; } int g(int x) { return x * 1234567; }
    int (*p)(int) = f, (*q)(int) = g; int main(void) { return p == q; }"""


@pytest.mark.needs("ld.gold")
@pytest.mark.parametrize("asked", ["", "--icf=safe"])
def test_folding_that_was_not_asked_for(shop, asked):
    shop.compile({"main.c": TWINS}, "-ffunction-sections -fno-pic")
    result = audit(shop, f"start.o main.o {asked}", "start.o main.o --icf=all", "ld.gold")
    assert rules(result) == ["icf.folds-equals"]
    assert rules(audit(shop, "start.o main.o --icf=all", linker="ld.gold")) == []


@pytest.mark.needs("clang-22", "ld.lld-22")
@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (TWINS, "start.o", "both addresses are taken"),
        (
            TWINS.replace("int f", "static int f").replace("int g", "static int g"),
            "start.o",
            "taken",
        ),
        (TWINS.partition("\n")[0], "-shared", "both addresses can be compared"),
    ],
    ids=["listed", "listed-local", "exported"],
)
def test_safe_folding_goes_by_llvm_addrsig_and_by_exports(shop, source, options, words):
    shop.compile({"main.c": source})
    shop.run("clang-22 -O1 -fPIE -ffunction-sections -c main.c")
    safe = f"{options} main.o --icf=safe"
    assert words in text(audit(shop, safe, f"{options} main.o --icf=all", "ld.lld-22"))
    assert rules(audit(shop, safe, linker="ld.lld-22")) == []


@pytest.mark.needs("clang-22", "ld.lld-22")
def test_safe_folding_may_join_functions_that_only_a_vtable_points_to(shop):
    shop.compile({})
    source = """struct S { virtual int f(int x), g(int x); };
        int S::f(int x) { return x * 1234567; } int S::g(int x) { return x * 1234567; }"""
    shop.write({"part.cc": source})
    shop.run("clang-22 -O1 -fPIC -fno-rtti -fvisibility=hidden -ffunction-sections -c part.cc")
    assert "removing" in shop.run("ld.lld-22 -shared part.o --icf=safe --print-icf-sections").stdout
    assert rules(audit(shop, "-shared part.o --icf=safe", linker="ld.lld-22")) == []


FOLDED = """
    .globl main
    .section .text.f,"ax"
f:  .cfi_startproc
    .cfi_lsda 0x1b, table_f
    call main
    mov $0x12345678, %eax
    ret
    .cfi_endproc
    .section .text.g,"ax"
    .balign {align}
g:  .cfi_startproc
    .cfi_lsda 0x1b, {table}
    .cfi_def_cfa_offset {frame}
    call {callee}
    mov ${number}, %eax
    ret
    .cfi_endproc
    .text
main: call f
    call g
other: ret
    .section .gcc_except_table,"a"
table_f: .long 0x0badf00d, 0
table_same: .long 0x0badf00d, 0
table_other: .long 0x0badcafe, 0
"""


@pytest.mark.needs("ld.lld")
@pytest.mark.parametrize(
    ("difference", "found"),
    [
        ({}, []),
        ({"table": "table_same"}, []),
        ({"table": "table_other"}, ["icf.folds-equals"]),
        ({"callee": "other"}, ["icf.folds-equals"]),
        ({"number": 0x12345679}, ["icf.folds-equals"]),
        ({"frame": 64}, ["icf.folds-equals"]),
        ({"align": 4096}, ["layout.alignment"]),
    ],
)
def test_folding_of_what_differs(shop, difference, found):
    same = {"align": 1, "table": "table_f", "frame": 8, "callee": "main", "number": 0x12345678}
    right = FOLDED.replace("table_f\n    call", "table_f\n    .cfi_def_cfa_offset 8\n    call")
    folded = right[: right.index("    .section .text.g")] + right[right.index("    .text\n") :]
    arguments = "start.o main.o --icf=all -s"
    wrong = folded.replace("call g", "call f")
    result = twice(shop, right.format(**same | difference), wrong, None, arguments, "", "ld.lld")
    assert rules(result) == found, text(result)
