"""A fact is confirmed only if the loaded bytes would differ were it false."""

import pytest

from audited import audit, rules

pytestmark = pytest.mark.usefixtures("both_ways")

USES_X = "extern int x[]; int main(void) { return x[0]; }"
WEAK = "__attribute__((weak)) "


@pytest.mark.parametrize(
    ("weak", "strong", "is_confirmed"),
    [
        ("int x[1] = {1};", "int x[1] = {2};", True),
        ("int x[1];", "int x[1] = {2};", True),
        ("int x[1] = {1};", "int x[1];", True),
        ("int x[1] = {7};", "int x[1] = {7};", False),
        ("int x[1];", "int x[1];", False),
        ("int x[1], beside; int get(void) { return beside; }", "int x[1];", True),
        ("int x[1];", "int x[1], beside; int get(void) { return beside; }", True),
        ("int x[1];", "int x[100];", True),
    ],
)
def test_a_winner_is_told_from_its_loser(shop, weak, strong, is_confirmed):
    weak = WEAK + weak.replace(", beside", "; int beside")
    shop.compile({"main.c": USES_X, "weak.c": weak, "strong.c": strong})
    result = audit(shop, "start.o main.o weak.o strong.o -s")
    assert rules(result) == []
    reason = result.confirms_resolution("x")
    assert reason == (
        None if is_confirmed else "its definition in weak.o would give the same bytes"
    )


def test_a_name_that_nothing_uses_is_not_confirmed(shop):
    shop.compile({"main.c": "int x = 1; int main(void) { return 0; }"})
    result = audit(shop, "start.o main.o")
    assert result.confirms_resolution("main") is None
    assert result.confirms_resolution("x") == "nothing that is loaded refers to x"
    assert result.confirms_resolution("y") == "no input of the link mentions y"


def test_twins_that_differ_only_in_their_own_zeros(shop):
    source = "static int own; int f(void) { return own; }"
    main = "int f(void); int main(void) { return f(); }"
    shop.compile({"main.c": main, "weak.c": source.replace("int f", WEAK + "int f"), "b.c": source})
    assert "weak.o" in audit(shop, "start.o main.o weak.o b.o -s").confirms_resolution("f")


def test_a_local_name(shop):
    shop.compile({"main.c": "static int own = 0x4141; int main(void) { return own; }"})
    assert audit(shop, "start.o main.o -s").confirms_resolution("own") is None
    assert audit(shop, "start.o main.o", "start.o -e _start --defsym main=0").confirms_resolution(
        "own"
    )


def test_facts_about_a_relocatable_output(shop):
    archive(shop, used="int x[1] = {4};", unused="int y = 5;")
    result = audit(shop, "-r main.o lib.a")
    assert result.confirms_resolution("x") is None
    assert result.confirms_member("lib.a(used.o)", True) is None
    assert result.confirms_member("lib.a(unused.o)", False) is None
    greedy = audit(shop, "-r main.o lib.a", "-r main.o --whole-archive lib.a")
    assert greedy.confirms_member("lib.a(unused.o)", False)


def archive(shop, **members):
    shop.compile({"main.c": USES_X, **{f"{name}.c": source for name, source in members.items()}})
    shop.run(["ar", "rcs", "lib.a", *(f"{name}.o" for name in members)])


@pytest.mark.parametrize("unused", ["int f(void) { return 3; }", "int y = 5;", "int y[50];"])
def test_members(shop, unused):
    archive(shop, used="int x[1] = {4};", unused=unused)
    result = audit(shop, "start.o main.o lib.a -s")
    assert rules(result) == []
    assert result.confirms_member("lib.a(used.o)", True) is None
    assert result.confirms_member("lib.a(unused.o)", False) is None
    assert result.confirms_member("lib.a(unused.o)", True)

    greedy = "start.o main.o --whole-archive lib.a"
    assert rules(audit(shop, "start.o main.o lib.a", greedy)) == ["archive.needed-member"]
    stripped = audit(shop, "start.o main.o lib.a -s", f"{greedy} -s")
    assert stripped.findings or stripped.confirms_member("lib.a(unused.o)", False)


def test_the_wrong_one_of_two_members(shop):
    archive(shop, first="int x[1] = {0x1111};", second="int x[1] = {0x2222};")
    result = audit(shop, "start.o main.o lib.a -s", "start.o main.o second.o -s")
    assert rules(result) == ["archive.first-wins"]


def test_two_members_with_the_same_bytes(shop):
    archive(shop, first="int x[1] = {0x1111};", second="int x[1] = {0x1111};")
    result = audit(shop, "start.o main.o lib.a -s")
    assert rules(result) == []
    assert result.confirms_resolution("x")
    assert result.confirms_member("lib.a(first.o)", True)
    assert result.confirms_member("lib.a(second.o)", False)


def test_addresses_come_from_the_bytes(shop):
    source = "static int own(void) { return 9; } int z; int main(void) { return own() + z; }"
    shop.compile({"main.c": source})
    audit(shop, "start.o main.o")
    listed = {symbol.name: symbol.value for symbol in shop.elf("app").symbols}
    result = audit(shop, "start.o main.o -s")
    assert [result.address_of(name) for name in ("own", "z", "main", "none")] == [
        *(listed[name] for name in ("own", "z", "main")),
        None,
    ]
