"""What an emulated program cannot reach. Every file here is the test's own."""

import pytest

from linkspec.run.emulator.emulate import emulate
from linkspec.run.trace import Ending
from running import build_bare, launch
from workshop import Workshop

PRELUDE = """
static long call(long n, long a, long b, long c, long d, long e) {
  register long r10 asm("r10") = d, r8 asm("r8") = e, r9 asm("r9") = 0;
  asm volatile("syscall" : "+a"(n) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return n;
}
#define CALL(n, a, b, c, d, e, ...) call(n, (long)(a), (long)(b), c, d, e)
#define sys(...) CALL(__VA_ARGS__, 0, 0, 0, 0, 0)
enum { READ, WRITE, OPEN, MMAP = 9, MPROTECT, UNLINK = 87, OPENAT = 257 };
char buffer[16];
#define show(fd) sys(WRITE, 1, buffer, sys(READ, fd, buffer, 16))
"""


@pytest.fixture
def run(tmp_path):
    """Runs a `main` in tmp_path/build, beside which lies a file that it must not see."""
    (tmp_path / "build").mkdir()
    shop = Workshop(tmp_path / "build")
    for name in ("secret", "build-secret"):
        (tmp_path / name).write_text("hidden")
    shop.write({"own": "visible"})
    (shop / "link").symlink_to(tmp_path / "secret")
    (shop / "up").symlink_to(tmp_path)

    def run(body):
        build_bare(shop, f"{PRELUDE} int main(void) {{ {body}; }}")
        return emulate(launch(shop))

    return run


def test_it_reads_the_build_folder(run):
    assert run('show(sys(OPEN, "own"))').stdout == b"visible"
    assert run('return -sys(OPEN, "nothing")').ending == Ending("exit", 2)


@pytest.mark.parametrize(
    "opening",
    [
        'OPEN, "../secret"',
        'OPEN, "../build-secret"',
        'OPEN, ".."',
        'OPEN, "link"',
        'OPEN, "up/secret"',
        'OPEN, "{folder}/secret"',
        'OPEN, "/usr/lib/../..{folder}/secret"',
        'OPENAT, sys(OPEN, "."), "../secret"',
    ],
)
def test_it_reads_nothing_outside(run, tmp_path, opening):
    trace = run(f"show(sys({opening.format(folder=tmp_path)}))")
    assert trace.ending.value == "it reads a file that is neither the build's nor a system library"
    assert trace.stdout == b""


@pytest.mark.parametrize(
    "body",
    [
        'sys(WRITE, sys(OPEN, "own", 1), "x", 1)',
        'sys(OPEN, "own", 01000)',
        'sys(OPEN, "new", 0100, 0600)',
        'sys(UNLINK, "own")',
        'sys(WRITE, sys(OPEN, "own"), "x", 1)',
        '*(char *)sys(MMAP, 0, 4096, 3, 1, sys(OPEN, "own")) = 1',
        '*(char *)sys(MMAP, 0, 4096, 3, 2, sys(OPEN, "own")) = 1',
    ],
)
def test_it_changes_no_file(run, tmp_path, body):
    run(body)
    assert (tmp_path / "build/own").read_text() == "visible"
    assert not (tmp_path / "build/new").exists()


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ("return -sys(WRITE, 1, 8, 4)", Ending("exit", 14)),
        ('return -sys(READ, sys(OPEN, "own"), main, 4)', Ending("exit", 14)),
        ("return -sys(WRITE, 1, buffer, -1L)", Ending("exit", 14)),
        ("return -sys(READ, 77, buffer, 1)", Ending("exit", 9)),
        ("return -sys(MMAP, 0, -1L, 3, 0x22, -1)", Ending("exit", 12)),
        ("return -sys(MPROTECT, 4096, 4096, 1)", Ending("exit", 12)),
        ('long r; while ((r = sys(OPEN, "own")) > 0); return -r', Ending("exit", 24)),
        (
            'return ((char *)sys(MMAP, 0, 8192, 1, 2, sys(OPEN, "own")))[4096]',
            Ending("signal", "SIGBUS"),
        ),
        ("sys(MMAP, 0, 1L << 40, 3, 0x22, -1)", Ending("abstained", "it maps more than 32 GiB")),
        (
            "for (;;) sys(MMAP, 0, 4096, 3, 0x22, -1)",
            Ending("abstained", "it makes more than 300 mappings"),
        ),
    ],
)
def test_bad_arguments_and_greed(run, body, ending):
    assert run(body).ending == ending
