"""Programs and libraries that the model links, under the system's own loader."""

import pytest

from linkmodel.arch.x86_64 import R
from linkmodel.formats.elf.abi import DF_1, DT, PT, STB, STT
from linkmodel.formats.elf.hash_tables import look_up
from model_linker import attempt, drive, link, output_of, refusal, section

STDIO = "#include <stdio.h>\n"
KINDS = {"-fno-pic": "-no-pie", "-fPIE": "-pie", "-fPIC -fno-plt": "-pie"}
every_kind = pytest.mark.parametrize(("cflags", "kind"), KINDS.items())


def library(shop, source, options="", name="libx"):
    shop.compile({f"{name}.c": source}, "-fPIC")
    drive(shop, f"gcc -shared {name}.o -o {name}.so {options}")


@every_kind
def test_a_variable_is_one_under_all_its_names(shop, cflags, kind):
    library(
        shop,
        """_Alignas(64) int first[4] = {1, 2, 3, 4};
        extern int second[4] __attribute__((alias("first")));
        extern int third[4] __attribute__((weak, alias("first")));
        void bump(void) { second[3]++; third[3]++; }""",
    )
    main = """extern int first[], third[]; void bump(void); char odd;
        int main(void) { int *volatile p = first; bump();
        printf("%d %d %d", first[3], p == third, (int)((long)p % 64)); }"""
    shop.compile({"main.c": STDIO + main}, cflags)
    assert output_of(shop, f"gcc {kind} main.o libx.so") == "6 1 0"


def test_a_program_can_replace_a_librarys_common(shop):
    library(shop, "__attribute__((common)) int level; int *pointer = &level;")
    main = 'int level = 7; extern int *pointer; int main(void) { printf("%d", *pointer); }'
    shop.compile({"main.c": STDIO + main}, "-fPIE")
    assert output_of(shop, "gcc main.o libx.so") == "7"


def test_the_copy_of_a_constant_is_read_only(shop):
    library(shop, "const int fixed = 7;")
    main = "extern int fixed; int main(int n) { return n > 1 ? fixed++ : fixed; }"
    shop.compile({"main.c": main})
    drive(shop, "gcc -no-pie main.o libx.so")
    assert shop.run("./a.out", check=False).returncode == 7
    assert shop.run("./a.out write", check=False).returncode == -11
    assert "fixed" in refusal(shop, "start.o main.o libx.so -z nocopyreloc")


@every_kind
def test_a_function_has_one_address(shop, cflags, kind):
    library(shop, "int f(void) { return 5; } void *inside(void) { return f; }")
    main = """int f(void); void *inside(void); void *stored = f;
        int main(void) { printf("%d %d %d", f(), inside() == f, stored == f); }"""
    shop.compile({"main.c": STDIO + main}, cflags)
    assert output_of(shop, f"gcc {kind} main.o libx.so") == "5 1 1"


def test_a_function_is_looked_up_at_its_first_call_unless_z_now(shop):
    library(shop, "void present(void) {} void absent(void) {}")
    main = "void present(), absent(); int main(int n) { present(); if (n > 1) absent(); return 0; }"
    shop.compile({"main.c": main}, "-fPIE")
    drive(shop, "gcc main.o libx.so -o lazy")
    drive(shop, "gcc main.o libx.so -o now -z now")
    library(shop, "void present(void) {}")
    shop.run("./lazy", env={})
    assert "absent" in shop.run("./now", check=False).stderr
    assert shop.image("now").tags[DT.PLTGOT] < shop.image("now").segment(PT.GNU_RELRO).end


@pytest.mark.parametrize(("options", "printed"), [("", "2"), ("-Wl,-Bsymbolic", "1")])
def test_a_program_can_replace_a_function_of_a_library(shop, options, printed):
    library(shop, "int level(void) { return 1; } int ask(void) { return level(); }", options)
    main = 'int ask(void); int level(void) { return 2; } int main(void) { printf("%d", ask()); }'
    shop.compile({"main.c": STDIO + main}, "-fPIE")
    assert output_of(shop, "gcc main.o libx.so") == printed


IFUNC = """
static int seven(void) { return 7; }
static void *choose(void) { return seven; }
int f(void) __attribute__((ifunc("choose")));
int twin(void) __attribute__((ifunc("choose")));
static int own(void) __attribute__((ifunc("choose")));
int (*stored)(void) = f;
void *taken(void) { return own() == 7 ? twin : 0; }
"""
IFUNC_USER = """int f(void); extern int (*stored)(void); void *taken(void);
int main(void) { printf("%d %d %d %d", f(), stored(), stored == f, taken() == f); }"""


@pytest.mark.parametrize(
    ("cflags", "kind"), [*KINDS.items(), ("-fno-pic", "-static"), ("-fPIE", "-static-pie")]
)
def test_an_ifunc_has_one_address(shop, cflags, kind):
    shop.compile({"ifunc.c": IFUNC}, cflags)
    shop.compile({"main.c": STDIO + IFUNC_USER}, "-fPIC")
    assert output_of(shop, f"gcc {kind} main.o ifunc.o") == "7 7 1 1"


def test_a_library_exports_an_ifunc(shop):
    library(shop, IFUNC)
    shop.compile({"main.c": STDIO + IFUNC_USER}, "-fPIE")
    assert output_of(shop, "gcc main.o libx.so") == "7 7 1 1"
    assert look_up(shop.image("libx.so"), "f")[0].type == STT.GNU_IFUNC


def test_a_program_exports_an_ifunc(shop):
    library(shop, "int f(void); void *seen(void) { return f; }")
    main = "void *seen(void); int main(void) { return seen() == f ? f() : 0; }"
    shop.compile({"main.c": IFUNC + main}, "-fPIC")
    drive(shop, "gcc main.o libx.so")
    assert shop.run("./a.out", check=False).returncode == 7


def test_absolute_and_weak_symbols_stay_put_in_a_pie(shop):
    main = """extern char fixed[], missing[] __attribute__((weak));
        char *stored[] = {fixed, missing};
        void maybe(void) __attribute__((weak));
        int main(void) { if (maybe) maybe();
        printf("%p %p %p %p", fixed, stored[0], missing, stored[1]); }"""
    shop.compile({"main.c": STDIO + main}, "-fPIC")
    printed = output_of(shop, "gcc -pie main.o -Wl,--defsym,fixed=0x1234")
    assert printed == "0x1234 0x1234 (nil) (nil)"


def test_code_is_patched_only_where_that_is_allowed(shop):
    code = ".globl main\nmain: movabs $value, %rax\nmov (%rax), %eax\nret\n.data\nvalue: .long 9\n"
    shop.compile({"main.s": code})
    assert "main.o" in refusal(shop, "-pie start.o main.o -z text")
    assert "main.o" in refusal(shop, "-pie start.o main.o", text_relocations="refused")
    assert "fatal" in refusal(shop, "-pie start.o main.o --fatal-warnings")
    assert "warning" in link(shop, "-pie start.o main.o").stderr
    assert shop.run("./a.out", check=False).returncode == 9


def test_a_distance_that_changes_at_load_time_is_refused(shop):
    shop.compile({"main.s": ".globl main\n.weak nothing\nmain: lea nothing(%rip), %rax\n"})
    assert attempt(shop, "start.o main.o").status == 0
    assert "nothing" in refusal(shop, "-pie start.o main.o")


@pytest.mark.parametrize(
    ("style", "tables"),
    [("sysv", {DT.HASH}), ("gnu", {DT.GNU_HASH}), ("both", {DT.HASH, DT.GNU_HASH})],
)
def test_each_hash_table_leads_to_every_export(shop, style, tables):
    names = [f"name{n}" for n in range(150)]
    library(shop, "".join(f"int {name} = 1;" for name in names), f"-Wl,--hash-style={style}")
    image = shop.image("libx.so")
    assert {DT.HASH, DT.GNU_HASH} & set(image.tags) == tables
    assert all(look_up(image, name, table) for name in names for table in tables)
    main = f'extern int {",".join(names)}; int main(void) {{ printf("%d", {"+".join(names)}); }}'
    shop.compile({"main.c": STDIO + main}, "-fPIC")
    assert output_of(shop, "gcc main.o libx.so") == "150"


def test_an_old_program_keeps_the_old_version(shop):
    shop.write({"one.map": "V1 { f; };", "two.map": "V1 { local: old; new; }; V2 {} V1;"})
    library(shop, "int f(void) { return 1; }", "-Wl,--version-script,one.map")
    shop.compile({"main.c": STDIO + 'int f(void); int main() { printf("%d", f()); }'}, "-fPIE")
    drive(shop, "gcc main.o libx.so -o old")
    both = """int old(void) { return 1; } int new(void) { return 2; }
        asm(".symver old, f@V1; .symver new, f@@V2");"""
    library(shop, both, "-Wl,--version-script,two.map")
    assert (shop.run("./old").stdout, output_of(shop, "gcc main.o libx.so")) == ("1", "2")
    assert "Parent 1: V1" in shop.run("readelf -V libx.so").stdout


def test_packed_relocations_move_the_same_words(shop):
    used = {0, 1, 2, 63, 64, 65, 127, 128, 400, 463, 464, 526, 527, 599}
    main = f"""static char c; char *table[600] = {{ {",".join(f"[{n}] = &c" for n in used)} }};
        struct __attribute__((packed)) {{ char c, *p; }} odd = {{ 1, &c }};
        int main(void) {{ for (int i = 0; i < 600; i++)
        if (table[i]) printf("%d ", table[i] == odd.p ? i : -1); }}"""
    shop.compile({"main.c": STDIO + main}, "-fPIE")
    printed = output_of(shop, "gcc main.o -z pack-relative-relocs")
    assert printed.split() == [str(n) for n in sorted(used)]
    assert section(shop, "a.out", ".relr.dyn").size < 8 * len(used)


def test_the_dynamic_section_says_what_was_asked(shop):
    shop.compile({"x.c": "void f(void) __attribute__((weak)); void g(void) { f(); }"}, "-fPIC")
    options = "-shared x.o -soname libx.so.1 -rpath /a -rpath /b -z nodelete -init g"
    link(shop, options)
    image = shop.image("a.out")
    assert (image.tag_string(DT.SONAME), image.tag_string(DT.RUNPATH)) == ("libx.so.1", "/a:/b")
    assert image.tags[DT.FLAGS_1] == DF_1.NODELETE
    assert image.tags[DT.INIT] == look_up(image, "g")[0].value
    assert image.word(image.tags[DT.PLTGOT]) == image.segment(PT.DYNAMIC).vaddr
    (slot,) = image.plt_relocations
    assert (slot.type, image.symbols[slot.symbol].bind) == (R.JUMP_SLOT, STB.WEAK)
    link(shop, options, rpath_tag="rpath")
    assert shop.image("a.out").tag_string(DT.RPATH) == "/a:/b"


@pytest.mark.parametrize(("options", "status"), [("", -11), ("-z norelro", 0)])
def test_relro_protects_what_is_constant_after_relocation(shop, options, status):
    main = """int x; int *const fixed = &x; __thread int t[9000]; int after = 1;
        int main(void) { after = t[1]; *(int *volatile *)&fixed = 0; return after; }"""
    shop.compile({"main.c": main}, "-fPIE -w")
    drive(shop, f"gcc main.o {options}")
    assert shop.run("./a.out", check=False).returncode == status
