"""ld.linkspec as a command: what it says, what it refuses, and what it leaves on the disk."""

import os
import random

import pytest

from model_linker import attempt, link, refusal, section, symbol

MAIN = {"main.c": "int main(void) { return 3; }"}


@pytest.mark.parametrize(
    "option",
    ["-z ifunc-noplt", "-z ibtplt", "--frobnicate", "--build-id=uuid"],
)
def test_an_option_that_is_not_carried_out_is_refused_by_name(shop, option):
    shop.compile(MAIN)
    assert option in refusal(shop, f"start.o main.o {option}")


def test_version_and_help(shop):
    shop.compile(MAIN)
    assert "ld.linkspec" in link(shop, "--version start.o main.o").stdout
    assert "-Map" in link(shop, "--help").stdout
    assert "ld.linkspec" in link(shop, "-v").stdout
    assert not (shop / "a.out").exists()
    assert "ld.linkspec" in link(shop, "-v start.o main.o").stdout
    assert shop.run("./a.out", check=False).returncode == 3


def test_the_output_is_a_new_file(shop):
    shop.compile(MAIN)
    shop.write({"old": "old"})
    os.link(shop / "old", shop / "a.out")
    assert "main" in refusal(shop, "start.o")
    assert (shop / "a.out").read_text() == "old"
    link(shop, "start.o main.o")
    assert (shop / "old").read_text() == "old"
    assert os.access(shop / "a.out", os.X_OK)


def test_an_output_that_cannot_be_written(shop):
    shop.compile(MAIN)
    (shop / "folder").mkdir()
    assert "folder" in refusal(shop, "start.o main.o -o folder")
    assert "missing/app" in refusal(shop, "start.o main.o -o missing/app")
    assert "main.o" in refusal(shop, "start.o main.o -o main.o")
    link(shop, "start.o main.o")


def test_the_entry_point(shop):
    shop.compile(MAIN)
    link(shop, "start.o main.o -e main")
    assert shop.image("a.out").header.entry == symbol(shop, "a.out", "main").value
    link(shop, "start.o main.o -e 0x1234")
    assert shop.image("a.out").header.entry == 0x1234
    assert "_start" in link(shop, "main.o").stderr


def test_a_build_id_follows_the_contents(shop):
    def identity(arguments):
        link(shop, f"start.o {arguments}")
        return section(shop, "a.out", ".note.gnu.build-id").data[16:]

    shop.compile({**MAIN, "other.c": "int main(void) { return 4; }"})
    assert identity("main.o --build-id") == identity("main.o --build-id")
    assert identity("main.o --build-id") != identity("other.o --build-id")
    assert identity("main.o --build-id=0xdeadbeef") == bytes.fromhex("deadbeef")


def test_the_map_and_the_trace_say_why(shop):
    shop.compile(
        {
            "main.c": "__attribute__((weak)) int level; int f(); int main() { return f(); }",
            "f.c": "int level = 2; int f(void) { return level; } void idle(void) {}",
        },
        "-ffunction-sections",
    )
    shop.run("ar rc libf.a f.o")
    traced = link(shop, "start.o main.o libf.a --gc-sections -y level -y f -Map map").stdout
    mapped = (shop / "map").read_text()
    for line in (
        "libf.a(f.o): extracted for f, which main.o needs [archive.needed-member]",
        "libf.a(f.o): definition of level (strong) is chosen [resolution.strong-beats-weak]",
        "main.o: definition of level (weak) is not chosen",
    ):
        assert line in traced
        assert line in mapped
    assert "main.o: reference to f" in traced
    assert "libf.a(f.o):.text.idle [gc.drops-unreachable]" in mapped
    rows = [line.split() for line in mapped.splitlines()]
    assert [hex(symbol(shop, "a.out", "level").value), "level"] in rows
    assert "nothing defines f" in attempt(shop, "start.o main.o -y f").stdout


@pytest.mark.needs("make")
def test_make_reads_the_dependency_file(shop):
    shop.compile(MAIN)
    odd = "a b#$c:.o"
    (shop / "main.o").rename(shop / odd)
    shop.write({"inputs": "INPUT(start.o)", "Makefile": "app:\n\ttrue\ninclude app.d\n"})
    link(shop, ["inputs", odd, "-o", "app", "--dependency-file=app.d"])
    for name in ("inputs", "start.o", odd):
        assert shop.run("make -rq", check=False).returncode == 0
        os.utime(shop / name, (2**32, 2**32))
        assert shop.run("make -rq", check=False).returncode == 1
        os.utime(shop / name, (0, 0))
    (shop / odd).unlink()
    assert shop.run("make -rq", check=False).returncode == 1
    assert "start.o" in refusal(shop, "start.o --defsym=main=0 --dependency-file start.o")


RICH = """
__thread int t = 1; int pool[4]; static const char *s = "text"; extern int ext(void);
static void *pick(void) { return ext; } int fast(void) __attribute__((ifunc("pick")));
__attribute__((constructor)) void early(void) { t++; }
int ext(void) { return *s + pool[1]; } int main(void) { return fast() + t; }
"""


@pytest.mark.parametrize("rounds", [60, pytest.param(1000, marks=pytest.mark.campaign)])
@pytest.mark.parametrize("kind", ["", "-pie --gc-sections", "-shared", "-r"])
def test_a_damaged_object_gives_an_output_or_an_error(shop, kind, rounds):
    shop.compile({"main.c": RICH}, "-O1 -fPIC -fcommon -g3 -gz")
    sound = (shop / "main.o").read_bytes()
    file = shop.elf("main.o")
    tables = [(s.offset, s.size) for s in file.sections if s.size and "debug" not in s.name]
    tables += [(file.header.shoff, len(sound) - file.header.shoff)] * len(tables)
    chance = random.Random(kind)
    statuses = set()
    for _ in range(rounds):
        damaged = bytearray(sound)
        for start, size in chance.choices(tables, k=3):
            damaged[start + chance.randrange(size)] = chance.choice((0, 1, 2, 3, 8, 16, 128, 255))
        (shop / "bad.o").write_bytes(damaged)
        statuses.add(attempt(shop, f"{kind} start.o bad.o --eh-frame-hdr -M").status)
    assert statuses == {0, 1}
