"""`run.rebind` on ELF: in the emulator under either loader, and in a real process."""

import pytest

from linkspec.run.native import process as native
from linkspec.toolchain.host import HOST_ARCH
from reasons import notes_of
from running import EVERY_CPU, ResolvedSymbol, check, holds, outcome

LIBRARY = """
    static int cost(void) { return 1; }
    int price(void) { return cost(); }
    int total(void) { return price(); }
    static void *choose(void) { return cost; }
    int chosen(void) __attribute__((ifunc("choose")));"""
MAIN = """
    int price(void), total(void), chosen(void), (*real)(void);
    int (*const fixed)(void) = 0;
    char narrow;
    int fake(void) { return 10 + (real ? real() : 0); }
    int work(void) { return price(); }
    int main(int n) { int first = work(); return n > 1 ? chosen() : first + work() + total(); }"""
SWAP = {"at": "enter work", "slot": "price", "to": "fake"}


def build(shop, name=HOST_ARCH, options="-z lazy", linker=None):
    target = ResolvedSymbol(shop, name)
    target.compile({"lib.c": LIBRARY, "main.c": MAIN}, "-fPIC")
    steps = {"lib.so": "-shared -z lazy lib.o", "app": f"-pie {options} main.o lib.so"}
    return target.link(steps, linker)


@EVERY_CPU
def test_later_calls_go_to_the_replacement_which_can_call_the_original(shop, name):
    plans = build(shop, name)
    got = [
        {"at": "enter work", "slots": {"price": "lazy"}},
        {"at": "leave work", "nth": 2, "slots": {"price": "fake in app"}},
        {"at": "leave total", "of": "lib.so", "slots": {"price": "lib.so"}},
    ]
    seen = check(
        shop, plans, exit=23, rebind=[SWAP | {"keep": "real"}], got=got, binds={"price": 1}
    )
    assert holds(seen)
    cannot = f"run: not run natively: qemu-{name} cannot be traced"
    assert notes_of(seen) == [cannot] * (name != HOST_ARCH)


@pytest.mark.parametrize("way", [True, False])
def test_the_moment_and_the_module_matter(shop, way):
    plans = build(shop)
    assert holds(check(shop, plans, way, exit=13, rebind=[SWAP | {"nth": 2, "keep": "real"}]))
    assert holds(check(shop, plans, way, exit=12, rebind=[SWAP | {"of": "lib.so"}]))
    got = [
        {"at": "leave work", "slots": {"price": wrong}}
        for wrong in ("lib.so", "app", "work in app")
    ]
    failed, _ = outcome(check(shop, plans, way, exit=3, rebind=[SWAP], got=got))
    assert failed == ["run.exit", *(f"run.got.{n}.slots.price" for n in range(3))]


@EVERY_CPU
@pytest.mark.needs("ld.lld-22")
def test_full_relro_refuses(shop, name):
    plans = build(shop, name, "-z now -z relro", "ld.lld-22")
    assert holds(check(shop, plans, exit=3, rebind=[SWAP | {"refused": True, "keep": "real"}]))
    (finding,) = check(shop, plans, exit=3, rebind=[SWAP]).findings
    assert (finding.rule, finding.fact) == ("load.rebind", "run.rebind.0")
    assert finding.message == "at `enter work`, app's slot for price is read-only"


def test_a_slot_that_stays_writable_under_full_relro_is_found(shop):
    plans = build(shop, options="-z now -z relro")
    build(shop, options="-z now -z norelro")
    (finding,) = check(shop, plans, rebind=[SWAP | {"refused": True}]).findings
    assert finding.message.endswith("is writable")


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        ({"refused": True}, "run.rebind.0"),
        ({"slot": "nothing"}, "run.rebind.0"),
        ({"to": "nothing"}, "run.rebind.0"),
        ({"keep": "nothing"}, "run.rebind.0"),
        ({"keep": "work"}, "run.rebind.0"),
        ({"keep": "narrow"}, "run.rebind.0"),
        ({"to": "real"}, "run.rebind.0"),
        ({"of": "nothing.so"}, "run.rebind.0"),
        ({"nth": 3}, "run.rebind.0.at"),
    ],
)
def test_a_false_statement_fails(shop, change, failed):
    assert outcome(check(shop, build(shop), rebind=[SWAP | change])) == ([failed], ["run"])


@pytest.mark.parametrize(
    ("options", "change", "located"),
    [
        ("", {"refused": True}, True),
        ("-z lazy", {"slot": "chosen", "keep": "real"}, True),
        ("-z lazy", {"to": "chosen"}, True),
        ("-z lazy", {"at": "enter total"}, False),
    ],
)
def test_what_cannot_be_known_leaves_the_whole_run_unchecked(shop, options, change, located):
    plans = build(shop, options=options)
    seen = check(shop, plans, located=located, exit=99, rebind=[SWAP | change])
    assert outcome(seen) == ([], ["run.rebind.0", "run"])


def test_a_native_run_that_cannot_be_traced_does_not_count(shop, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(native, "ptrace", refuse)
    seen = check(shop, build(shop), exit=21, rebind=[SWAP])
    assert holds(seen)
    assert "its slots cannot be rebound" in notes_of(seen)[0]
