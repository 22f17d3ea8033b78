"""The model's loader does what the real ones do, and the comparison notices when it does not."""

import dataclasses
import shutil
import struct

import pytest

from linkmodel.formats.elf.abi import DT, PT
from linkmodel.formats.elf.elf_class import ELF64
from linkmodel.load import bind, dialect, relocate
from linkmodel.load.relocate import Action
from linkspec.run.emulator.emulate import emulate
from linkspec.run.got.tracer import Watch
from linkspec.run.launch import Launch
from linkspec.run.loader.compare import check_against_model
from linkspec.run.loader.observer import LoaderObserver
from linkspec.run.loader.start import under_model_loader
from linkspec.run.trace import Ending, Moment
from reasons import disagreements_of, notes_of
from workshop import LINKERS

GLIBC, MUSL = "/lib64/ld-linux-x86-64.so.2", "/lib/ld-musl-x86_64.so.1"
LOADERS = [
    pytest.param(GLIBC, id="glibc"),
    pytest.param(MUSL, id="musl", marks=pytest.mark.needs(MUSL)),
]
WATCH = Watch([Moment("enter", "answer"), Moment("leave", "answer")])


def link(shop, interpreter, *steps, linker="ld"):
    """Each step is `output arguments`. The last is the program's arguments."""
    for step in steps[:-1]:
        shop.run(f"{linker} -shared -o {step}")
    shop.run(f"{linker} -o app -dynamic-linker {interpreter} -rpath-link . start.o {steps[-1]}")


def runtime(shop, interpreter):
    """As arguments of `ld`. glibc's loader has no `__tls_get_addr` and no exit without libc."""
    libc = shop.run("gcc -print-file-name=libc.so.6").stdout.strip()
    return f"{libc} {GLIBC}" if interpreter == GLIBC else MUSL


def launch_of(shop, **env):
    return Launch(shop.folder.resolve(), "app", {"LD_LIBRARY_PATH": ".", **env})


def compare(shop, **env):
    launch, observer = launch_of(shop, **env), LoaderObserver()
    return check_against_model(
        launch, WATCH, observer, emulate(launch, WATCH, start=observer.start)
    )


def agreed_status(shop, **env):
    """The exit status, which the CPU and the model's loader must agree on in every respect."""
    seen, launch = compare(shop, **env), launch_of(shop, **env)
    assert (disagreements_of(seen), notes_of(seen)) == ([], [])
    status = shop.run("./app", check=False, env=launch.env).returncode
    ours = emulate(launch, start=under_model_loader).ending
    assert ours == (Ending("exit", status) if status >= 0 else Ending("signal", "SIGSEGV"))
    return status


def compile_mixture(shop):
    """A copy, a canonical PLT entry, interposition, a weak zero, pointers, and TLS in 3 modules."""
    shop.compile(
        {
            "deep.c": """
                __thread char small = 1;
                int deep(void) { return small; }
                int shadowed(void) { return 100; }""",
            "lib.c": """
                static int two = 2;
                int *copied = &two;
                extern int nowhere __attribute__((weak));
                __thread int *wide __attribute__((aligned(64))) = &two;
                int deep(void), shadowed(void);
                int never(void) { return 0; }
                int answer(void) { return *wide + deep() + deep() + shadowed() + !&nowhere; }
                int (*pointer(void))(void) { return answer; }""",
        },
        "-fPIC -mtls-dialect=gnu2",
    )
    shop.compile(
        {
            "main.c": """
                extern int *copied, answer(void), never(void), (*pointer(void))(void);
                extern __thread int *wide;
                __thread int own = 8;
                int shadowed(void) { return 16; }
                int main(int argc) {
                    if (argc > 5) never();
                    return answer() + *copied + *wide + own + (pointer() == answer) * 32;
                }"""
        }
    )


MIXTURE = ("libdeep.so deep.o", "liba.so lib.o libdeep.so", "-z lazy main.o liba.so")


@pytest.fixture
def mixture(shop):
    compile_mixture(shop)
    link(shop, GLIBC, *MIXTURE)
    return shop


@pytest.mark.parametrize("interpreter", LOADERS)
@pytest.mark.parametrize("linker", LINKERS)
def test_a_freestanding_program_runs_as_under_the_real_loader(shop, linker, interpreter):
    compile_mixture(shop)
    link(shop, interpreter, *MIXTURE, linker=linker)
    assert agreed_status(shop) == 21 + 2 + 2 + 8 + 32


@pytest.mark.parametrize(
    ("env", "deep", "never"),
    [({}, 1, 0), ({"LD_BIND_NOW": "1"}, 0, 0), ({"LD_BIND_NOT": "1"}, 2, 0)],
)
def test_the_models_resolver_is_visited_for_first_calls(mixture, env, deep, never):
    assert agreed_status(mixture, **env) == 65
    trace = emulate(launch_of(mixture, **env), start=under_model_loader)
    assert (trace.binds("deep"), trace.binds("never")) == (deep, never)


LIBC_SOURCES = {
    "lib.c": """
        #include <stdio.h>
        #include <string.h>
        __thread int count = 3;
        __attribute__((constructor)) static void up(void) { puts("up"); }
        int answer(char *text) { return count + strlen(text); }""",
    "main.c": """
        #include <stdio.h>
        int answer(char *);
        __attribute__((constructor)) static void up(void) { fputs("app\\n", stdout); }
        int main(int argc, char **argv) { return answer(argv[0]); }""",
}


def build_with_libc(shop, compiler="gcc", linker="ld.bfd"):
    shop.write(LIBC_SOURCES)
    (shop / "bin").mkdir()
    (shop / "bin/ld").symlink_to(shutil.which(linker))
    driver = f"{compiler} -B bin -fno-use-linker-plugin -Wl,-z,lazy"
    shop.run(f"{driver} -shared -fPIC lib.c -o liba.so")
    shop.run(f"{driver} main.c -L. -la -o app")


@pytest.mark.parametrize(
    "compiler", ["gcc", pytest.param("musl-gcc", marks=pytest.mark.needs("musl-gcc"))]
)
@pytest.mark.parametrize("linker", LINKERS)
def test_every_slot_of_a_program_with_libc_is_predicted(shop, linker, compiler):
    build_with_libc(shop, compiler, linker)
    seen = compare(shop)
    assert (disagreements_of(seen), notes_of(seen)) == ([], [])


def test_the_prediction_covers_libc_and_ld_so_and_later_bindings(shop):
    build_with_libc(shop)
    observer = LoaderObserver()
    assert emulate(launch_of(shop), start=observer.start).ending == Ending("exit", 8)
    slots = observer.fixup_check
    assert {str(fixup.module) for fixup in slots.fixups.values()} == {
        "app",
        "liba.so",
        "libc.so.6",
        "ld-linux-x86-64.so.2",
    }
    bound = {slots.deferred[place].name: slots.deferred[place] for place, _ in slots.bindings}
    assert bound["strlen"].action is Action.IFUNC
    assert str(bound["answer"].definition.module) == "liba.so"
    assert "uses the C library" in emulate(launch_of(shop), start=under_model_loader).ending.value


@pytest.mark.needs("g++")
def test_a_cxx_program_with_unique_symbols_is_predicted(shop):
    source = "#include <iostream>\ninline int &n() { static int n; return n; }\n"
    shop.write(
        {
            "lib.cc": source + "int answer() { throw ++n(); }",
            "main.cc": source + "int answer(); int main() { try { answer(); } catch (int) {} "
            "std::cout << n(); }",
        }
    )
    shop.run("g++ -shared -fPIC -Wl,-Bsymbolic lib.cc -o liba.so")
    shop.run("g++ main.cc -L. -la -o app")
    seen = compare(shop)
    assert (disagreements_of(seen), notes_of(seen)) == ([], [])


RIVALS = {
    "main.c": "int answer(void); int value(void) { return 1; } int main(void) { return answer(); }",
    "lib.c": "int value(void) { return 2; } int answer(void) { return value(); }",
}
CALLER = "int answer(void); int main(void) { return answer(); }"
IFUNC = """
    static int five(void) { return 5; }
    static void *choose(void) { return five; }
    static int local(void) __attribute__((ifunc("choose")));
    int exported(void) __attribute__((ifunc("choose")));
    int answer(void) { return local() + exported(); }"""
GENERAL_DYNAMIC = """
    __thread int seen = 4; static __thread int hidden = 5;
    int answer(void) { return seen + hidden; }"""


@pytest.mark.parametrize("interpreter", LOADERS)
@pytest.mark.parametrize(
    ("library", "flags", "options", "glibc", "musl"),
    [
        pytest.param(IFUNC, "-fPIC", "", 10, 127, id="ifunc"),
        pytest.param(IFUNC, "-fPIC", "-z now", 10, 127, id="ifunc-now"),
        pytest.param(
            "static int n = 6; int m = 1; int answer(void) { return n + m; }",
            *("-fno-pic -mcmodel=large", "-z notext", 7, 7),
            id="text-relocations",
        ),
        pytest.param(
            GENERAL_DYNAMIC, "-fPIC -ftls-model=initial-exec", "", 9, 9, id="initial-exec"
        ),
        pytest.param(GENERAL_DYNAMIC, "-fPIC", "", 127, 127, id="no-tls-get-addr"),
        pytest.param(GENERAL_DYNAMIC, "-O1 -fPIC", "{runtime}", 9, 9, id="dynamic-tls"),
        pytest.param(
            "static int n = 1; int answer(void) { return n; }"
            "__attribute__((constructor)) static void up(int argc) { n += argc; }",
            *("-fPIC", "--hash-style=sysv", 2, 1),
            id="initialiser",
        ),
        pytest.param(
            "static int n; int *const p = &n; int answer(void) { *(int **)&p = 0; return 0; }",
            *("-fPIC", "-z relro", -11, -11),
            id="relro",
        ),
        pytest.param(
            "extern char fixed[]; int answer(void) { return (long)fixed == 42; }",
            *("-fPIC", "--defsym fixed=42", 1, 0),
            id="absolute",
        ),
    ],
)
def test_features(shop, interpreter, library, flags, options, glibc, musl):
    shop.compile({"lib.c": library}, flags)
    shop.compile({"main.c": CALLER}, "-fPIE")
    steps = f"liba.so lib.o {options.format(runtime=runtime(shop, interpreter))}"
    link(shop, interpreter, steps, "-pie main.o liba.so --allow-shlib-undefined")
    assert agreed_status(shop) == (glibc if interpreter == GLIBC else musl)


def test_packed_relative_relocations(shop):
    source = "static int n = 3, *p[70] = {[0 ... 69] = &n}; int answer(void) { return *p[69]; }"
    shop.compile({"lib.c": source, "main.c": CALLER}, "-fPIC")
    link(shop, GLIBC, "liba.so lib.o -z pack-relative-relocs", "-pie main.o liba.so")
    assert len(shop.image("liba.so").relr) == 70
    assert agreed_status(shop) == 3


def patch(shop, name, old, new):
    data = (shop / name).read_bytes()
    assert old in data
    (shop / name).write_bytes(data.replace(old, new))


@pytest.mark.parametrize("interpreter", LOADERS)
@pytest.mark.parametrize("mark", ["protected", "symbolic"])
def test_only_glibc_keeps_a_marked_librarys_references_at_home(shop, interpreter, mark):
    """A linker would bind these itself, so the mark is put on afterwards."""
    shop.compile(RIVALS, "-fPIC")
    link(shop, interpreter, "liba.so lib.o -z origin", "-pie main.o liba.so")
    assert agreed_status(shop) == 1
    if mark == "symbolic":
        flags = (30).to_bytes(8, "little")
        patch(shop, "liba.so", flags + (1).to_bytes(8, "little"), flags + (2).to_bytes(8, "little"))
    else:
        symbol = next(s for s in shop.image("liba.so").symbols if s.name == "value")
        rest = symbol.shndx.to_bytes(2, "little") + symbol.value.to_bytes(8, "little")
        patch(shop, "liba.so", b"\x12\0" + rest, b"\x12\3" + rest)
    assert agreed_status(shop) == (2 if interpreter == GLIBC else 1)


@pytest.mark.parametrize("interpreter", LOADERS)
@pytest.mark.parametrize(
    ("linked", "loaded", "glibc", "musl"),
    [
        ("V1 { answer; };", "both", 1, 2),
        ("V2 { answer; };", "both", 2, 2),
        ("V3 { answer; };", "both", 1, 2),  # Refused, which glibc does with the status 1.
        ("{ answer; };", "both", 1, 2),
        ("V1 { answer; };", "V1 { other; };", 3, 3),
        ("V1 { answer; };", "V1 { other; }; V2 { answer; };", 127, 3),
    ],
)
def test_versions(shop, interpreter, linked, loaded, glibc, musl):
    both = """int old(void) { return 1; } int new(void) { return 2; }
        __asm__(".symver old, answer@V1; .symver new, answer@@V2");"""
    plain = "int other; int answer(void) { return 3; }"
    shop.compile({"both.c": both, "plain.c": plain, "main.c": CALLER}, "-fPIC")
    shop.write({"linked": linked, "loaded": "V1 {}; V2 {};" if loaded == "both" else loaded})
    link(shop, interpreter, "liba.so plain.o --version-script linked", "-pie main.o liba.so")
    source = "both.o" if loaded == "both" else "plain.o"
    shop.run(f"ld -shared -o liba.so {source} --version-script loaded")
    assert agreed_status(shop) == (glibc if interpreter == GLIBC else musl)


def test_initialisers_and_finalisers_of_a_diamond_and_a_stranger(shop):
    def announcing(name):
        return f"""
            static void say(char c) {{
                __asm__ volatile("syscall" :: "a"(1), "D"(1), "S"(&c), "d"(1) : "memory");
            }}
            __attribute__((constructor)) static void up(void) {{ say('{name}'); }}
            __attribute__((destructor)) static void down(void) {{ say('{name.upper()}'); }}"""

    shop.compile({f"{name}.c": announcing(name) for name in "abcde"}, "-fPIC")
    shop.write({"exit.s": ".globl _start\n_start: call *%rdx; mov $0,%edi; mov $231,%eax; syscall"})
    shop.run("gcc -c -Wa,--noexecstack exit.s -o start.o")
    libraries = ("liba.so a.o", "libb.so b.o liba.so", "libc2.so c.o liba.so", "libd2.so d.o")
    link(shop, GLIBC, *libraries, f"-pie e.o libb.so libd2.so libc2.so {runtime(shop, GLIBC)}")
    assert agreed_status(shop) == 0
    assert emulate(launch_of(shop), start=under_model_loader).stdout == b"acdbEBDCA"


def spoil(monkeypatch, is_chosen):
    """Make the model wrong about some relocations."""
    right = relocate.Relocator.fixup

    def wrong(self, module, relocation):
        fixup = right(self, module, relocation)
        if not is_chosen(fixup):
            return fixup
        moved = "source" if fixup.action in (Action.IFUNC, Action.COPY) else "value"
        return fixup._replace(**{moved: getattr(fixup, moved) + 1})

    monkeypatch.setattr(relocate.Relocator, "fixup", wrong)


@pytest.mark.parametrize("name", ["nowhere", "deep", "copied", "wide", "small", ""])
def test_a_wrong_slot_is_a_disagreement(mixture, monkeypatch, name):
    spoil(monkeypatch, lambda fixup: fixup.name == name)
    seen = compare(mixture)
    assert disagreements_of(seen)
    assert all(f"{name})" in text for text in disagreements_of(seen))
    assert not seen.findings


@pytest.mark.parametrize("module", ["libc.so.6", "ld-linux-x86-64.so.2"])
def test_a_wrong_slot_of_a_system_library_is_a_disagreement(shop, monkeypatch, module):
    build_with_libc(shop)
    spoil(
        monkeypatch, lambda fixup: str(fixup.module) == module and fixup.action is not Action.IFUNC
    )
    assert f"in {module}+" in disagreements_of(compare(shop))[0]


def test_a_wrong_ifunc_resolver_is_a_disagreement(shop, monkeypatch):
    build_with_libc(shop)
    spoil(monkeypatch, lambda fixup: fixup.name == "strlen")
    assert "the model what the resolver at libc.so.6+" in disagreements_of(compare(shop))[0]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"search_order": ()}, "ld.so starts the program, and the model says that liba.so"),
        ({"lazy": False}, "R_X86_64_JUMP_SLOT"),
        ({"fills_tls_gaps": False}, "R_X86_64_TLSDESC small"),
    ],
)
def test_a_wrong_dialect_is_a_disagreement(mixture, monkeypatch, change, complaint):
    monkeypatch.setattr(dialect, "GLIBC", dataclasses.replace(dialect.GLIBC, **change))
    assert complaint in disagreements_of(compare(mixture))[0]


def test_a_wrong_order_of_initialisers_is_a_disagreement(shop, monkeypatch):
    source = "__attribute__((constructor)) static void up(void) {}"
    shop.compile({"a.c": source, "b.c": source, "main.c": "int main(void) { return 0; }"}, "-fPIC")
    link(shop, GLIBC, "liba.so a.o", "libb.so b.o", "-pie main.o liba.so libb.so")
    assert agreed_status(shop) == 0
    monkeypatch.setattr(
        dialect, "GLIBC", dataclasses.replace(dialect.GLIBC, starts_from_last=False)
    )
    assert "an initialiser of libb.so" in disagreements_of(compare(shop))[0]


@pytest.mark.parametrize(
    ("env", "complaint"),
    [({}, "the model binds answer, and ld.so does not"), ({"LD_BIND_NOW": "1"}, "ld.so gives up")],
)
def test_a_refusal_that_the_model_misses_is_a_disagreement(shop, monkeypatch, env, complaint):
    shop.compile({"lib.c": RIVALS["lib.c"], "none.c": "int none;", "main.c": CALLER}, "-fPIC")
    link(shop, GLIBC, "liba.so lib.o", "-pie -z lazy main.o liba.so")
    shop.run("ld -shared none.o -o liba.so")
    assert agreed_status(shop, **env) == 127
    monkeypatch.setattr(bind.Binder, "bind", lambda *_: None)
    assert complaint in disagreements_of(compare(shop, **env))[0]


def test_what_the_model_does_not_know_is_a_note(mixture):
    seen = compare(mixture, LD_DYNAMIC_WEAK="1")
    assert notes_of(seen) == ["loader: not compared with the model: LD_DYNAMIC_WEAK is set"]
    assert not disagreements_of(seen)


def test_a_program_that_reads_the_loaders_records_is_not_held_against_the_model(shop):
    source = """extern long _DYNAMIC[][2];
        int main(void) { int n = 0; while (_DYNAMIC[n][0] != 21) n++; return !_DYNAMIC[n][1]; }"""
    shop.compile({"main.c": source}, "-fPIE")
    link(shop, GLIBC, "-pie main.o")
    seen = compare(shop)
    assert not disagreements_of(seen)
    assert notes_of(seen)[0].endswith("it reads the loader's own records")


@pytest.mark.needs(MUSL)
def test_an_initialiser_that_is_never_called_is_a_disagreement(shop, monkeypatch):
    source = "__attribute__((constructor)) static void up(void) {} int answer(void) { return 0; }"
    shop.compile({"lib.c": source, "main.c": CALLER}, "-fPIC")
    link(shop, MUSL, "liba.so lib.o", "-pie main.o liba.so")
    monkeypatch.setattr(dialect, "MUSL", dataclasses.replace(dialect.MUSL, initialises=True))
    assert "an initialiser of liba.so" in disagreements_of(compare(shop))[0]


@pytest.mark.parametrize("tag", [DT.SYMTAB, DT.STRTAB, DT.GNU_HASH, DT.PLTGOT, DT.PLTRELSZ])
def test_a_damaged_dynamic_section_raises_nothing(mixture, tag):
    value = mixture.image("app").tags[tag]
    patch(mixture, "app", ELF64.dyn.pack(tag, value), ELF64.dyn.pack(0x6000_1234, value))
    assert not disagreements_of(compare(mixture))


def test_copies_of_variables_that_the_runtime_changes(shop):
    source = """#include <link.h>
        extern char **environ, *program_invocation_name;
        int main(void) { return _r_debug.r_version + !environ + !program_invocation_name; }"""
    shop.write({"main.c": source})
    shop.run("gcc -fno-pic -no-pie main.c -o app")
    seen = compare(shop)
    assert (disagreements_of(seen), notes_of(seen)) == ([], [])


def test_a_library_that_is_opened_later_may_meet_a_lazy_reference(shop):
    source = """#include <dlfcn.h>
        int answer(void);
        int main(void) { dlopen("liblate.so", RTLD_LAZY | RTLD_GLOBAL); return answer(); }"""
    shop.compile({"lib.c": RIVALS["lib.c"], "main.c": source, "none.c": "int none;"}, "-fPIC")
    shop.run("gcc -shared lib.o -o liba.so")
    shop.run("gcc main.o liba.so -Wl,-z,lazy -ldl -o app")
    (shop / "liba.so").rename(shop / "liblate.so")
    shop.run("gcc -shared none.o -o liba.so")
    seen = compare(shop)
    assert not disagreements_of(seen)
    assert "the program loads more libraries" in notes_of(seen)[0]


@pytest.mark.needs("ld.lld")
def test_packed_relocations_need_their_version_of_libc(shop):
    shop.write({"main.c": "int main(void) { return 0; }"})
    shop.run("gcc -fuse-ld=lld -fPIE -pie -Wl,--pack-dyn-relocs=relr main.c -o app")
    assert "GLIBC_ABI_DT_RELR" in shop.run("./app", check=False).stderr
    seen = compare(shop)
    assert (disagreements_of(seen), notes_of(seen)) == ([], [])


def test_relro_may_not_cover_a_gap_in_the_program(shop):
    shop.compile({"main.c": "int main(void) { return 0; }"}, "-fPIE")
    link(shop, GLIBC, "-pie -z relro -z separate-code -z max-page-size=0x10000 main.o")
    old = shop.image("app").segment(PT.GNU_RELRO)
    moved = struct.pack("<4Q", 0, 0, 0, 0x3000)
    patch(
        shop,
        "app",
        struct.pack("<4Q", old.vaddr, old.vaddr, old.filesz, old.memsz) + b"\1",
        moved + b"\1",
    )
    assert shop.run("./app", check=False).returncode == 127
    seen = compare(shop)
    assert (disagreements_of(seen), notes_of(seen)) == ([], [])
