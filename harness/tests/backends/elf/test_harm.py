"""Which findings leave the program right. The real kernel runs each changed output, to show it."""

import pytest

from linkmodel.arch.x86_64 import ARCH as X86_64
from linkmodel.formats.elf.abi import DT, PF, PT
from linkspec.backends.elf.audit.harm import audit_with_harm
from linkspec.results import Harm
from patching import Patch, plus
from workshop import Workshop

SOURCES = {
    "main.c": """
        int other(void), count[8], level = 0x1234567, *pointer = &level;
        const int constant = 0x7654321;
        int main(void) {
            const int *volatile at = &constant;
            return *pointer == 0x1234567 && *at == 0x7654321 && !count[7]++ ? other() : 1;
        }
    """,
    "other.c": "int other(void) { return 42; }",
    "unused.c": "long unused = 0x1122334455667788;",
}
LINKS = {
    "static": "start.o main.o other.o unused.o",
    "pie": f"-pie start.o main.o unused.o ./libother.so -dynamic-linker {X86_64.interpreter}",
}


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("harm"))
    shop.compile(SOURCES, "-fPIE -fno-asynchronous-unwind-tables")
    shop.run("ld -shared other.o -o libother.so")

    def harms_and_whether_it_runs(link, change):
        shop.run(f"ld {LINKS[link]} -z norelro -o app")
        patch = Patch((shop / "app").read_bytes())
        change(patch)
        (shop / "app").write_bytes(patch.data)
        plan = shop.plan(f"{LINKS[link]} -z norelro")
        findings = audit_with_harm(plan, bytes(patch.data)).findings
        harms = {f.harm for f in findings if not f.rule.startswith("table.")}
        return harms, shop.run(["sh", "-c", "./app"], check=False).returncode == 42

    return harms_and_whether_it_runs


def add_phdr(patch):
    patch.segment(PT.GNU_STACK, type=PT.PHDR, vaddr=0x400040, filesz=56, memsz=56, flags=PF.R)


def cover_the_rest(patch, flags):
    """The code's segment goes on to the end of the data's, which is then mapped over it."""
    size = patch.find("RW").vaddr - patch.find("RX").vaddr + 8
    patch.segment("RX", memsz=size, flags=flags)


def map_data_first(patch):
    code, data = patch.find("RX"), patch.find("RW")
    patch.swap("RX", "RW")
    patch.segment(data, **code._replace(memsz=data.end - code.vaddr)._asdict())


def spoil_unused(patch):
    patch.data[patch.data.index(bytes.fromhex("8877665544332211"))] = 0


@pytest.mark.parametrize(
    ("link", "change"),
    [
        ("static", add_phdr),
        ("static", lambda p: p.header(version=0)),
        ("static", lambda p: p.header(ehsize=52)),
        ("static", lambda p: p.swap("RX", "RW")),
        ("static", lambda p: p.segment("RX", align=3)),
        ("static", lambda p: p.segment("RX", filesz=1, memsz=1)),
        ("static", lambda p: p.segment("RW", memsz=plus(-8))),
        ("static", lambda p: p.segment("RW", memsz=1 << 24)),
        ("static", lambda p: p.segment("RW", flags=PF.W)),
        ("static", lambda p: p.segment(PT.GNU_STACK, flags=7)),
        ("static", lambda p: cover_the_rest(p, PF.R | PF.X)),
        ("pie", lambda p: p.segment(PT.PHDR, offset=0)),
        ("pie", lambda p: p.segment(PT.DYNAMIC, offset=0)),
        ("pie", lambda p: p.swap(PT.INTERP, PT.GNU_STACK)),
        ("pie", lambda p: p.drop(DT.SYMENT)),
        ("pie", lambda p: p.segment(PT.DYNAMIC, filesz=32, memsz=32)),
        ("pie", lambda p: p.swap(*p.image.loads[1:3])),
        ("pie", lambda p: p.poke(".got.plt", 0, 0, 8)),
    ],
)
def test_a_fault_of_form(judge, link, change):
    harms, runs = judge(link, change)
    assert (harms - {Harm.UNUSED_DATA}, runs) == ({Harm.FORM}, True)


@pytest.mark.parametrize(
    ("link", "change"),
    [
        ("static", lambda p: p.segment("RX", flags=PF.R)),
        ("static", lambda p: p.segment("RX", offset=plus(8))),
        ("static", lambda p: p.segment("RW", filesz=1)),
        ("static", lambda p: p.segment("RW", filesz=p.find("RW").memsz)),
        ("static", lambda p: p.segment("RW", flags=PF.R)),
        ("static", lambda p: p.segment("RW", offset=plus(-0x1000))),
        ("static", lambda p: cover_the_rest(p, PF.R)),
        ("static", map_data_first),
        ("static", lambda p: p.segment("RW", memsz=1 << 46)),
        ("static", lambda p: p.header(entry=plus(0x1000), version=0)),
        ("pie", lambda p: p.segment(PT.PHDR, vaddr=plus(0x1000))),
        ("pie", lambda p: p.swap(PT.PHDR, PT.GNU_STACK)),
        ("pie", lambda p: p.drop(DT.RELAENT)),
    ],
)
def test_a_fault_that_changes_the_program(judge, link, change):
    harms, runs = judge(link, change)
    assert (Harm.PROGRAM in harms, runs) == (True, False)


def test_data_that_nothing_refers_to_is_told_apart(judge):
    assert judge("static", spoil_unused) == ({Harm.UNUSED_DATA}, True)
    assert judge("static", lambda patch: None) == (set(), True)
