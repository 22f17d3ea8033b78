"""The model's loader against each CPU's real one, and the comparison noticing when it is wrong."""

import pytest

from linkmodel.load import tls
from linkspec.run.emulator.emulate import emulate
from linkspec.run.loader.start import under_model_loader
from linkspec.run.trace import Ending
from reasons import disagreements_of, notes_of
from run.test_model_loader import GENERAL_DYNAMIC, IFUNC, LIBC_SOURCES, compare, spoil
from running import OTHER_CPUS, ResolvedSymbol, cpu, launch

DEEP = """
    __thread char small = 1;
    int deep(void) { return small; }
    int shadowed(void) { return 100; }"""
LIBRARY = """
    static int two = 2;
    int *copied = &two, table[3] = {0, 0, 1}, *last = &table[2];
    extern int nowhere __attribute__((weak));
    __thread int *wide __attribute__((aligned(64))) = &two;
    int deep(void), shadowed(void), runs;
    __attribute__((constructor)) static void up(int argc) { runs += argc; }
    int answer(void) { return *wide + deep() + deep() + shadowed() + !&nowhere * *last * runs; }
    int (*pointer(void))(void) { return answer; }"""
MAIN = """
    extern int *copied, answer(void), (*pointer(void))(void);
    extern __thread int *wide;
    __thread char own = 8;
    int shadowed(void) { return 16; }
    int main(void) { return answer() + *copied + *wide + own + (pointer() == answer) * 32; }"""


def agreed_ending(shop, **env):
    seen = compare(shop, **env)
    assert (disagreements_of(seen), notes_of(seen)) == ([], [])
    return emulate(launch(shop, **env), start=under_model_loader).ending


def build_mixture(shop, name, linker=None):
    """A copy, a canonical PLT entry, interposition, a weak zero, pointers, and TLS in 3 modules."""
    target = ResolvedSymbol(shop, name)
    target.compile({"deep.c": DEEP, "lib.c": LIBRARY}, "-fPIC")
    target.compile({"main.c": MAIN})
    steps = {
        "libdeep.so": f"-shared deep.o {target.runtime}",
        "liba.so": f"-shared lib.o libdeep.so {target.runtime}",
        "app": "-z lazy main.o liba.so -rpath-link . --allow-shlib-undefined",
    }
    target.link(steps, linker)


@OTHER_CPUS
@pytest.mark.parametrize(
    "linker", [None, pytest.param("ld.lld-22", marks=pytest.mark.needs("ld.lld-22"))]
)
def test_a_freestanding_program_runs_as_under_the_real_loader(shop, name, linker):
    build_mixture(shop, name, linker)
    assert agreed_ending(shop) == Ending("exit", 65)
    if linker is None:
        assert agreed_ending(shop, LD_BIND_NOW="1") == Ending("exit", 65)


@OTHER_CPUS
def test_a_wrong_slot_or_block_is_a_disagreement(shop, name, monkeypatch):
    build_mixture(shop, name)
    with monkeypatch.context() as patch:
        spoil(patch, lambda fixup: fixup.name == "deep")
        assert "JUMP_SLOT deep)" in disagreements_of(compare(shop))[0]
    right = tls._next_place
    monkeypatch.setattr(tls, "_next_place", lambda used, *rest: right(used + 64, *rest))
    assert "_TLS" in disagreements_of(compare(shop))[0]


@OTHER_CPUS
def test_every_slot_of_a_program_with_libc_is_predicted(shop, name):
    gcc = ResolvedSymbol(shop, name).gcc
    shop.write(LIBC_SOURCES)
    shop.run(f"{gcc} -Wl,-z,lazy -shared -fPIC lib.c -o liba.so")
    shop.run(f"{gcc} -Wl,-z,lazy main.c -L. -la -o app")
    seen = compare(shop)
    assert (disagreements_of(seen), notes_of(seen)) == ([], [])


@pytest.mark.parametrize(
    ("name", "library", "flags", "options", "status"),
    [
        *(cpu(name, IFUNC, "-fPIC", "", 10) for name in ("i386", "aarch64", "riscv64")),
        cpu("i386", GENERAL_DYNAMIC, "-fPIC -mtls-dialect=gnu2", "-z now", 9),
        cpu("i386", GENERAL_DYNAMIC, "-fPIC -O1", "", 9),
        cpu("aarch64", GENERAL_DYNAMIC, "-fPIC -mtls-dialect=trad", "", 9),
        cpu(
            "i386",
            "int m = 3; int f() { return m; } int answer() { return f(); }",
            "",
            "-z notext",
            3,
        ),
    ],
)
def test_features(shop, name, library, flags, options, status):
    target = ResolvedSymbol(shop, name)
    target.compile({"lib.c": library}, f"-fno-pic {flags}")
    target.compile({"main.c": "int answer(void); int main(void) { return answer(); }"}, "-fPIE")
    shared = f"-shared lib.o {options} {target.runtime}"
    target.link({"liba.so": shared, "app": "-pie main.o liba.so --allow-shlib-undefined"})
    assert agreed_ending(shop) == Ending("exit", status)


@pytest.mark.parametrize(("name", "status"), [cpu("aarch64", 7), cpu("riscv64", 0)])
def test_glibc_calls_dt_init_only_on_the_older_cpus(shop, name, status):
    target = ResolvedSymbol(shop, name)
    target.compile({"lib.c": "int n; void up() { n = 7; } int answer() { return n; }"}, "-fPIC")
    target.compile({"main.c": "int answer(void); int main(void) { return answer(); }"})
    target.link({"liba.so": f"-shared -init up lib.o {target.runtime}", "app": "main.o liba.so"})
    assert agreed_ending(shop) == Ending("exit", status)


@pytest.mark.parametrize("name", [cpu("i386")])
def test_an_offset_that_is_subtracted_from_the_thread_pointer(shop, name):
    target = ResolvedSymbol(shop, name)
    target.compile({"lib.c": "__thread int pad = 1, seen = 4;"}, "-fPIC")
    target.compile({"main.c": "extern __thread int seen; int main() { return seen; }"}, "-fPIC")
    target.link(
        {
            "liba.so": f"-shared lib.o {target.runtime}",
            "app": f"-pie main.o liba.so {target.runtime}",
        }
    )
    kinds = {target.arch.relocation_name(r.type) for r in shop.image("app").relocations}
    assert "R_386_TLS_TPOFF32" in kinds
    assert agreed_ending(shop) == Ending("exit", 4)
