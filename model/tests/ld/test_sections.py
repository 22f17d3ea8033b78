"""What the model does with sections: order, merging, unwinding, layout and debugging data."""

import re

import pytest

from linkmodel.formats.elf.abi import PF, PT, STB
from linkmodel.formats.elf.eh_frame import split_eh_frame
from linkmodel.link.emit.phases import link_output
from model_linker import drive, link, output_of, refusal, section, symbol

STDIO = "#include <stdio.h>\n"
MAIN = {"main.c": "int main(void) { return 3; }"}


def status(shop):
    return shop.run("./a.out", check=False).returncode


def test_initialisers_run_by_priority_then_in_link_order(shop):
    def says(name, attribute):
        return f'__attribute__(({attribute})) static void {name}(void) {{ puts("{name}"); }}\n'

    old = 'void (*old[])(void) __attribute__((section(".ctors"), aligned(8))) = {c1, c2};'
    init = 'asm(".section .init\\n.balign 16\\ncall legacy\\n.text");'
    shop.compile(
        {
            "a.c": STDIO + says("a", "constructor") + says("p200", "constructor(200)")
            + says("c1", "used") + says("c2", "used") + says("legacy", "used") + old + init,
            "b.c": STDIO + says("b", "constructor") + says("p101", "constructor(101)")
            + says("late", "destructor(101)") + says("soon", "destructor") + "int main() {}",
        },
        "-fPIE",
    )  # fmt: skip
    assert output_of(shop, "gcc a.o b.o") == "legacy\np101\np200\na\nc2\nc1\nb\nsoon\nlate\n"


def test_linker_made_symbols_enclose_what_they_name(shop):
    main = """extern int __start_set[], __stop_set[]; int zero, one = 1;
        extern char __ehdr_start[], etext[], edata[], __bss_start[], end[];
        __attribute__((section("set"), used)) static int a = 1;
        int main(void) { int sum = 0; for (int *p = __start_set; p < __stop_set; p++) sum += *p;
        printf("%d %.3s %d%d%d%d", sum, __ehdr_start + 1, (char *)main < etext,
            (char *)&one < edata, __bss_start <= (char *)&zero, (char *)&zero < end); }"""
    other = '__attribute__((section("set"), used)) static const int b = 20;'
    shop.compile({"main.c": STDIO + main, "other.c": other}, "-fPIC")
    assert output_of(shop, "gcc main.o other.o") == "21 ELF 1111"


def test_equal_strings_and_constants_are_kept_once(shop):
    def source(n):
        return f"""const char *s{n}(void) {{ return "only in {n}"; }}
            double d{n}(void) {{ return 2.5; }}
            const char *t{n} = "in both files" + 3; const int *w{n} = L"wide";"""

    main = """const char *s1(), *s2(); double d1(), d2(); extern char *t1, *t2; extern int *w1, *w2;
        int main() { printf("%s,%s,%s,%ls,%g,%d", s1(), s2(), t2, w2, d1() + d2(), w1 == w2); }"""
    shop.compile({"a.c": source(1), "b.c": source(2), "main.c": STDIO + main}, "-O1 -fPIE")
    assert output_of(shop, "gcc main.o a.o b.o") == "only in 1,only in 2,both files,wide,5,1"
    assert (shop / "a.out").read_bytes().count(b"in both files") == 1


def test_a_merged_string_keeps_its_strictest_alignment(shop):
    loose = '.section .rodata.str1.1,"aMS",@progbits,1\n.asciz "x"\n.asciz "same"\n'
    strict = '.section .rodata.str1.32,"aMS",@progbits,1\n.balign 32\nname: .asciz "same"\n'
    shop.compile({**MAIN, "loose.s": loose, "strict.s": strict})
    link(shop, "start.o main.o loose.o strict.o")
    assert symbol(shop, "a.out", "name").value % 32 == 0


def test_only_live_code_keeps_its_unwind_record(shop):
    main = "void dead(void) {} void live(void) {} int main(void) { live(); return 3; }"
    shop.compile({"main.c": main}, "-ffunction-sections")
    link(shop, "start.o main.o --gc-sections --eh-frame-hdr")
    records = split_eh_frame(section(shop, "a.out", ".eh_frame"))
    assert sum(record.cie is not None for record in records) == 2
    starts = re.findall(r"pc=([0-9a-f]+)", shop.run("readelf -wf a.out").stdout)
    assert [int(x, 16) for x in starts] == [
        symbol(shop, "a.out", f).value for f in ("live", "main")
    ]
    assert shop.image("a.out").segment(PT.GNU_EH_FRAME).memsz == 12 + 2 * 8


@pytest.mark.needs("g++")
def test_an_exception_crosses_a_library_and_a_comdat_function(shop):
    common = "inline int guarded(int (*f)()) { try { return f(); } catch (int n) { return n; } }\n"
    sources = {
        "lib.cc": "int fail() { throw 4; }",
        "a.cc": common + "int fail(); int one() { return guarded(fail); }",
        "b.cc": common + "int fail(), one(); int main() { return one() + guarded(fail); }",
    }
    shop.compile(sources, "-fPIC -ffunction-sections")
    drive(shop, "g++ -shared lib.o -o libf.so")
    drive(shop, "g++ a.o b.o libf.so -Wl,--gc-sections")
    assert status(shop) == 8


@pytest.mark.needs("g++")
@pytest.mark.parametrize("model", ["small", "large"])
def test_fixed_code_calls_a_personality_in_a_library(shop, model):
    main = "int main() { try { throw 4; } catch (int n) { return n; } }"
    shop.compile({"main.cc": main}, f"-fno-pic -mcmodel={model}")
    drive(shop, "g++ -no-pie main.o -z text")
    assert status(shop) == 4


@pytest.mark.parametrize(("cflags", "kind"), [("-fno-pic", "-no-pie"), ("-fPIE", "-pie")])
def test_alignments_above_a_page(shop, cflags, kind):
    main = """_Alignas(1 << 16) const char c = 1; _Alignas(1 << 17) char d = 2;
        _Alignas(1 << 21) char z; const char *volatile all[] = {&c, &d, &z};
        int main(void) { printf("%ld %ld %ld %d", (long)all[0] % (1 << 16),
        (long)all[1] % (1 << 17), (long)all[2] % (1 << 21), *all[0] + *all[1] + *all[2]); }"""
    shop.compile({"main.c": STDIO + main}, cflags)
    assert output_of(shop, f"gcc {kind} main.o") == "0 0 0 3"


def test_data_beyond_two_gigabytes_takes_no_file_and_is_reached(shop):
    data = "char huge[5L << 29]; char far[1 << 17] = {4}; const char fixed[1 << 17] = {2};"
    main = """extern char huge[], far[], fixed[]; int near;
        int main(void) { huge[(5L << 29) - 1] = 1; return near + *far + *fixed + huge[9]; }"""
    shop.compile({"data.c": data, "main.c": main}, "-fPIC -mcmodel=medium")
    drive(shop, "gcc data.o main.o")
    assert status(shop) == 6
    assert (shop / "a.out").stat().st_size < 1 << 20


@pytest.mark.parametrize(
    ("note", "option", "executable"),
    [("", "", False), ("x", "", True), ("x", "-z noexecstack", False), ("", "-z execstack", True)],
)
def test_the_stack_is_executable_only_on_request(shop, note, option, executable):
    shop.compile(MAIN)
    shop.write({"note.s": f'.section .note.GNU-stack,"{note}",@progbits\n'})
    shop.run("as note.s -o note.o")
    link(shop, f"start.o main.o note.o {option}")
    assert bool(shop.image("a.out").segment(PT.GNU_STACK).flags & PF.X) == executable


def test_layout_options_are_obeyed(shop):
    shop.compile(MAIN)
    link(shop, "start.o main.o --image-base=0x800000 -z max-page-size=0x10000 -z stack-size=65536")
    image = shop.image("a.out")
    assert image.loads[0].vaddr == 0x800000
    assert {(s.align, (s.vaddr - s.offset) % 0x10000) for s in image.loads} == {(0x10000, 0)}
    assert image.segment(PT.GNU_STACK).memsz == 65536
    assert status(shop) == 3
    assert "max-page-size" in refusal(shop, "start.o main.o -z max-page-size=5000")
    assert "image-base" in refusal(shop, "start.o main.o --image-base=0x800001")


def test_the_symbol_table_and_stripping(shop):
    main = '__attribute__((visibility("hidden"))) int hid; static int own; int main() { own++; }'
    shop.compile({"main.c": main}, "-g")
    link(shop, "start.o main.o")
    binds = [symbol(shop, "a.out", name).bind for name in ("own", "hid", "main")]
    assert binds == [STB.LOCAL, STB.LOCAL, STB.GLOBAL]
    for option, kept in (("", [True, True]), ("-S", [False, True]), ("-s", [False, False])):
        link(shop, f"start.o main.o {option}")
        assert [bool(section(shop, "a.out", n)) for n in (".debug_info", ".symtab")] == kept


@pytest.mark.needs("gdb")
@pytest.mark.parametrize("cflags", ["-g3", "-gdwarf-4 -gz"])
def test_gdb_finds_lines_and_variables_beside_dropped_code(shop, cflags):
    sources = {
        "a.c": STDIO + "int dead(void) { return 1; }\nint main(void) { return 0; }\n",
        "b.c": STDIO + 'int dead2(void) { return 2; }\nconst char word[] = "kept";\n'
        "int probe(void) { return *word; }\n",
    }
    shop.compile(sources, f"{cflags} -ffunction-sections -fPIE")
    drive(shop, "gcc a.o b.o -Wl,--gc-sections,-u,probe")
    asked = ["info line probe", "print word", "list probe", "info macro EOF"]
    said = shop.run(
        ["gdb", "-nx", "-batch", *(f"-ex={ask}" for ask in asked), "a.out"], check=False
    )
    address = symbol(shop, "a.out", "probe").value
    assert f'Line 4 of "b.c" starts at address {address:#x}' in said.stdout
    assert '"kept"' in said.stdout
    assert ("#define EOF" in said.stdout) == (cflags == "-g3")


def test_a_reference_into_a_dropped_group_is_refused(shop):
    group = '.section .text.f,"axG",@progbits,f,comdat\ninner: ret\n'
    shop.compile({**MAIN, "a.s": group, "b.s": group + ".data\n.quad inner\n"})
    assert "b.o:.text.f" in refusal(shop, "start.o main.o a.o b.o")


@pytest.mark.parametrize(("option", "order"), [("", "abc"), ("=ascending", "cba")])
def test_commons_are_sorted_by_alignment_if_asked(shop, option, order):
    shop.compile({"main.s": ".comm b, 1, 8\n.comm c, 9, 2\n.comm a, 4, 32\n.globl main\nmain: ret"})
    (shop / "app").write_bytes(link_output(shop.plan(f"--sort-common{option} start.o main.o")))
    symbols = sorted(shop.elf("app").symbols, key=lambda symbol: symbol.value)
    assert [symbol.name for symbol in symbols if len(symbol.name) == 1] == list(order)


def test_debug_sections_are_compressed_if_asked(shop):
    variables = "".join(f"int variable_{n};" for n in range(50))
    shop.compile({"main.c": f"{variables} int main(void) {{ return 0; }}"}, "-g")
    dumps = []
    for method in ("none", "zlib", "zstd"):
        plan = shop.plan(f"--compress-debug-sections={method} start.o main.o")
        (shop / "app").write_bytes(link_output(plan))
        dumps.append(shop.run("readelf --debug-dump=info app").stdout)
    assert "variable_49" in dumps[0] == dumps[1] == dumps[2]
    assert next(s for s in shop.elf("app").sections if s.name == ".debug_info").is_compressed


def test_link_order_sections_follow_code_that_an_option_has_sorted(shop):
    source = """
        .section meta, "ao", @progbits, _start, unique, 1
        .byte 2
        .section meta, "ao", @progbits, first, unique, 2
        .byte 1
        .section .text.b, "ax"
        .globl _start
        _start: ret
        .section .text.a, "ax"
        first: ret
    """
    shop.compile({"a.s": source})
    link(shop, "a.o")
    assert section(shop, "a.out", "meta").data == bytes([2, 1])
    link(shop, "a.o --sort-section=name")
    assert section(shop, "a.out", "meta").data == bytes([1, 2])


def test_a_flat_output_with_overlapping_sections_is_refused(shop):
    shop.compile({"a.s": ".globl _start\n_start: nop; ret\n.data\n.long 1\n"})
    script = "SECTIONS { .text 0x1000 : { *(.text) } .data 0x2000 : AT(0x1001) { *(.data) } }"
    (shop / "a.ld").write_text(script)
    message = refusal(shop, "-T a.ld --no-check-sections --oformat binary a.o")
    assert ".data overlaps another section" in message
