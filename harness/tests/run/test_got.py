"""`run.got` and `run.binds`: true statements hold, false ones fail, and freedoms are unchecked."""

import errno
import os
import pickle
from dataclasses import replace

import pytest

from linkmodel.formats.elf.abi import DT
from linkspec.run.emulator.emulate import emulate
from linkspec.run.got.tracer import Watch
from linkspec.run.native import process as native
from linkspec.run.trace import Moment
from reasons import notes_of
from running import build_c, check, holds, launch, link, outcome
from workshop import LINKERS

LIBRARY = """
int count = 5;
int rate(void) { return 1; }
int greet(void) { return rate() + count; }
int part(void) { return 0; }
"""
MAIN = """
int greet(void), part(void);
extern int count;
int rate(void) { return 7; }
int main(void) { return greet() + greet() + (count ? 0 : part()); }
"""


def build(shop, linker="ld.bfd", main=MAIN, library=LIBRARY, options="-z lazy", flags="-fPIE"):
    shop.compile({"lib.c": library}, "-fPIC")
    shop.compile({"main.c": main}, flags)
    pie = "" if "-fno-pic" in flags else "-pie"
    steps = {"libx.so": "-shared -z lazy lib.o", "app": f"{pie} {options} main.o libx.so"}
    return link(shop, steps, linker)


def patch_word(shop, name, address, change):
    image = shop.image(name)
    load, data = image.load_at(address), bytearray(image.data)
    at = load.offset + address - load.vaddr
    data[at : at + 8] = change(image.word(address)).to_bytes(8, "little")
    (shop / name).write_bytes(data)


@pytest.mark.parametrize("native", [True, False])
@pytest.mark.parametrize("linker", LINKERS)
def test_lazy_binding(shop, linker, native):
    plans = build(shop, linker)
    got = [
        {
            "at": "enter main",
            "reserved": ["dynamic", "link-map", "resolver"],
            "slots": {"greet": "lazy", "part": "lazy"},
        },
        {"at": "enter greet", "slots": {"greet": "libx.so", "part": "lazy"}},
        {"at": "enter greet", "of": "libx.so", "slots": {"rate": "lazy", "count": "app"}},
        {"at": "enter greet", "nth": 2, "of": "libx.so", "slots": {"rate": "app"}},
        {"at": "leave main", "slots": {"greet": "libx.so", "part": "lazy"}},
    ]
    seen = check(shop, plans, native, exit=24, got=got, binds={"greet": 1, "rate": 1, "part": 0})
    assert holds(seen), seen

    got = [
        {"at": "enter main", "reserved": ["dynamic", "resolver"], "slots": {"greet": "libx.so"}},
        {"at": "leave greet", "slots": {"greet": "lazy", "part": "zero", "gret": "lazy"}},
        {"at": "leave greet", "of": "libx.so", "slots": {"rate": "libx.so", "count": "libx.so"}},
        {"at": "leave greet", "nth": 3, "slots": {"greet": "libx.so"}},
        {"at": "enter part", "slots": {"greet": "libx.so"}},
        {"at": "enter nothing", "slots": {"greet": "libx.so"}},
        {"at": "enter main", "of": "liby.so", "slots": {"greet": "lazy"}},
    ]
    seen = check(shop, plans, native, got=got, binds={"greet": 2, "rate": 0, "part": 1, "gret": 0})
    failed = (
        "got.0.slots.greet got.0.reserved got.1.slots.greet got.1.slots.part got.1.slots.gret "
        "got.2.slots.rate got.2.slots.count got.3.at got.4.at got.5.at got.6.of "
        "binds.greet binds.rate binds.part binds.gret"
    )
    assert outcome(seen) == ([f"run.{fact}" for fact in failed.split()], [])


@pytest.mark.parametrize("linker", LINKERS)
def test_binding_at_load_time(shop, linker):
    bound = [{"at": "enter main", "slots": {"greet": "libx.so", "part": "libx.so"}}]
    lazy = [{"at": "enter main", "slots": {"greet": "lazy"}}]
    for options, env in (("-z now", {}), ("-z lazy", {"LD_BIND_NOW": "1"})):
        plans = build(shop, linker, options=options)
        assert holds(check(shop, plans, env=env, got=bound, binds={"greet": 0}))
        seen = check(shop, plans, env=env, got=lazy, binds={"greet": 1})
        assert outcome(seen) == (["run.got.0.slots.greet", "run.binds.greet"], [])


def test_each_call_visits_the_resolver_under_bind_not(shop):
    got = [{"at": "leave main", "slots": {"greet": "lazy"}}]
    assert holds(check(shop, build(shop), env={"LD_BIND_NOT": "1"}, got=got, binds={"greet": 2}))


def test_a_linker_may_bind_now_only_unless_asked_for_lazy(shop):
    plans = build(shop, options="")
    asked = build(shop, options="-z lazy")
    build(shop, options="-z now")
    got = [{"at": "enter main", "slots": {"greet": "lazy"}, "reserved": ["dynamic", "link-map"]}]
    facts = ["run.got.0.slots.greet", "run.got.0.reserved", "run.binds.greet"]
    assert outcome(check(shop, plans, got=got, binds={"greet": 1})) == ([], facts)
    assert outcome(check(shop, asked, got=got, binds={"greet": 1})) == (facts, [])


@pytest.mark.parametrize("linker", LINKERS)
def test_one_slot_for_a_call_and_an_address_is_never_a_failure(shop, linker):
    main = "int greet(void), part(void); int main(void) { void *p = greet; return greet(); }"
    plans = build(shop, linker, main)
    got = [{"at": "enter main", "slots": {"greet": "lazy"}}]
    facts = ["run.got.0.slots.greet", "run.binds.greet"]
    shares = not shop.image("app").plt_relocations
    assert shares or linker != "ld.bfd"
    assert outcome(check(shop, plans, got=got, binds={"greet": 1})) == ([], facts * shares)


def test_a_call_without_a_plt_is_not_lazy(shop):
    plans = build(shop, flags="-fPIE -fno-plt")
    got = [{"at": "enter main", "slots": {"greet": "lazy", "part": "libx.so"}}]
    assert outcome(check(shop, plans, got=got)) == (["run.got.0.slots.greet"], [])


@pytest.mark.parametrize("linker", LINKERS)
def test_a_relaxed_slot_is_unchecked(shop, linker):
    shop.compile({"main.c": "int f(void); int main(void) { return f(); }"}, "-fPIE -fno-plt")
    shop.compile({"f.c": "int f(void) { return 3; }"}, "-fPIE")
    plans = link(shop, {"app": "-pie main.o f.o"}, linker)
    seen = check(shop, plans, got=[{"at": "enter main", "slots": {"f": "app", "g": "app"}}])
    assert outcome(seen) == (["run.got.0.slots.g"], ["run.got.0.slots.f"])


def test_a_slot_that_must_exist_is_missed(shop):
    plans = build(shop)
    shop.run("ld.bfd -shared -Bsymbolic-functions lib.o -o libx.so")
    got = [{"at": "enter main", "of": "libx.so", "slots": {"rate": "lazy"}}]
    assert outcome(check(shop, plans, got=got)) == (["run.got.0.slots.rate"], [])


@pytest.mark.parametrize("linker", LINKERS)
def test_canonical_entries_weak_zeros_and_ifuncs(shop, linker):
    library = """
    static int fast(void) { return 9; }
    static void *pick(void) { return fast; }
    int chosen(void) __attribute__((ifunc("pick")));
    __attribute__((weak)) int missing(void);
    int greet(void) { return 1; }
    void *where(void) { return missing ? 0 : greet; }
    """
    main = """
    int greet(void), chosen(void); void *where(void);
    static int own_fast(void) { return 1; }
    static void *own_pick(void) { return own_fast; }
    int own(void) __attribute__((ifunc("own_pick")));
    int main(void) { return (where() == greet) + chosen() + own(); }
    """
    plans = build(shop, linker, main, library, flags="-fno-pic")
    got = [
        {"at": "enter main", "of": "libx.so", "slots": {"greet": "app", "missing": "zero"}},
        {"at": "enter chosen", "slots": {"chosen": "libx.so"}},
    ]
    seen = check(shop, plans, exit=11, got=got, binds={"chosen": 1})
    assert holds(seen), seen


def test_a_program_s_own_ifunc_has_a_slot_with_no_symbol(shop):
    main = """
    static int fast(void) { return 4; }
    static void *pick(void) { return fast; }
    int own(void) __attribute__((ifunc("pick")));
    int main(void) { return own(); }
    """
    plans = build(shop, main=main)
    assert holds(check(shop, plans, exit=4, got=[{"at": "enter own", "slots": {"own": "app"}}]))
    seen = check(shop, plans, got=[{"at": "enter own", "slots": {"own": "lazy"}}])
    assert outcome(seen) == (["run.got.0.slots.own"], [])


def test_an_address_near_a_definition_is_not_the_definition(shop):
    main = """
    int greet(void);
    int main(void) { greet(); *(long *)SLOT += 1; return 0; }
    """
    plans = build(shop, main=main.replace("SLOT", "0x10000"), flags="-fno-pic")
    slot = hex(shop.image("app").plt_relocations[0].offset)
    plans = build(shop, main=main.replace("SLOT", slot), flags="-fno-pic")
    seen = check(shop, plans, exit=0, got=[{"at": "leave main", "slots": {"greet": "libx.so"}}])
    assert seen.findings[0].details[0] == "holds   a stray address in libx.so"


def test_a_wrong_first_reserved_word(shop):
    plans = build(shop)
    patch_word(shop, "app", shop.image("app").tags[DT.PLTGOT], lambda word: word + 16)
    seen = check(shop, plans, got=[{"at": "enter main", "reserved": ["dynamic"]}])
    assert outcome(seen) == (["run.got.0.reserved"], [])


def test_recursion_and_tail_calls(shop):
    library = "".join(f"int {name}(void) {{ return 1; }}\n" for name in "abc")
    main = """
    int a(void), b(void), c(void);
    __attribute__((noipa)) static int down(int n) {
      volatile int r = n ? down(n - 1) : 0;
      return r + (n == 1 ? a() : n == 2 ? b() : 0);
    }
    __attribute__((noipa)) int tail(void) { return c(); }
    int main(void) { int r = down(2); return r + tail(); }
    """
    plans = build(shop, main=main, library=library, flags="-fPIE -O2")
    got = [
        {"at": "enter down", "nth": 3, "slots": {"a": "lazy", "b": "lazy"}},
        {"at": "leave down", "nth": 1, "slots": {"a": "lazy", "b": "lazy"}},
        {"at": "leave down", "nth": 2, "slots": {"a": "libx.so", "b": "lazy"}},
        {"at": "leave down", "nth": 3, "slots": {"b": "libx.so", "c": "lazy"}},
        {"at": "leave tail", "slots": {"c": "libx.so"}},
    ]
    assert holds(check(shop, plans, exit=3, got=got))


def test_a_binding_made_by_an_initialiser_is_counted(shop):
    library = LIBRARY + "__attribute__((constructor)) static void early(void) { part(); }"
    got = [{"at": "enter early", "of": "libx.so", "slots": {"part": "lazy"}}]
    assert holds(check(shop, build(shop, library=library), got=got, binds={"part": 1}))


def test_a_function_that_the_audit_cannot_place_is_unchecked(shop):
    got = [{"at": at, "slots": {"part": "lazy"}} for at in ("enter main", "enter greet")]
    assert outcome(check(shop, build(shop), located=False, got=got)) == ([], ["run.got.0.at"])


def test_both_ways_of_running_give_one_trace(shop):
    build(shop)
    watch = Watch([Moment("leave", "greet")])
    trace = emulate(launch(shop), watch)
    assert pickle.loads(pickle.dumps(trace)) == trace
    visits = [(v.module, str(v.slot.holds), str(v.after)) for v in trace.visits]
    assert visits == [("app", "lazy", "greet in libx.so"), ("libx.so", "lazy", "rate in app")]
    real = native.run_natively(launch(shop), watch)
    if real.untraced == native.NO_PTRACE:
        pytest.skip(native.NO_PTRACE)
    assert replace(real, modules=set(real.modules)) == replace(trace, modules=set(trace.modules))


def test_a_breakpoint_that_cannot_be_set_is_no_missed_moment(shop, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EIO, "the kernel forbids it")

    plans = build(shop)
    monkeypatch.setattr(os, "pwrite", refuse)
    seen = check(shop, plans, exit=24, got=[{"at": "enter main", "slots": {"greet": "lazy"}}])
    assert holds(seen)
    assert any("not confirmed natively" in note for note in notes_of(seen))


def test_without_ptrace_the_emulator_answers_and_a_note_says_so(shop, monkeypatch):
    monkeypatch.setattr(native, "TRACEME", 0x7FFF)  # The kernel refuses it, as a policy would.
    seen = check(shop, build(shop), exit=24, binds={"greet": 1, "rate": 2})
    assert outcome(seen) == (["run.binds.rate"], [])
    assert f"run: the GOT was not confirmed natively: {native.NO_PTRACE}" in notes_of(seen)


def test_the_c_library_s_functions_ifuncs_and_own_slots(shop):
    text = 'int main(int n, char **words) { puts("hi"); return strlen(words[0]); }'
    build_c(shop, text, "-fno-builtin -Wl,-z,lazy")
    got = [
        {"at": "enter puts", "slots": {"puts@GLIBC_2.2.5": "libc.so.6", "strlen": "lazy"}},
        {"at": "leave puts", "of": "libc.so.6", "slots": {"stdout": "libc.so.6"}},
        {"at": "enter exit", "slots": {"strlen": "libc.so.6"}},
        {"at": "enter exit", "slots": {"strlen": "app"}},
    ]
    seen = check(shop, {}, exit=5, got=got, binds={"strlen": 1})
    assert outcome(seen) == (["run.got.3.slots.strlen"], [])


@pytest.mark.needs("musl-gcc")
def test_musl_binds_at_load_time_whatever_the_link_asks(shop):
    build_c(shop, 'int main() { puts("hi"); return 0; }', "-Wl,-z,lazy", "musl-gcc")
    bound = {"slots": {"puts": "libc.so"}, "reserved": ["dynamic", "zero", "zero"]}
    got = [{"at": "enter puts", **facts} for facts in (bound, {"slots": {"puts": "lazy"}})]
    assert outcome(check(shop, {}, got=got, binds={"puts": 0})) == (["run.got.1.slots.puts"], [])
