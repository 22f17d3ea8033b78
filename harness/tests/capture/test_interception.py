"""Links are seen however their linker is started, and the build cannot tell."""

import json
import os
import shlex
import shutil
import sys
import time

import pytest
import unicorn
from unicorn import arm64_const

from auditing import SOUND, audit, build, script
from bench import LINKSPEC
from linkspec.capture import intercept

OBSTACLE = not os.environ.get("LINKSPEC_REQUIRE_TOOLS") and intercept.obstacle()
pytestmark = pytest.mark.skipif(bool(OBSTACLE), reason=f"no interception: {OBSTACLE}")

LD = shutil.which("ld")
BARE = f"-nostdlib -static {SOUND}"
WITHOUT_CAPABILITIES = [] if os.getuid() else ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]


def needing(tools, *values):
    return pytest.param(*values, marks=pytest.mark.needs(*tools.split()))


@pytest.mark.parametrize(
    ("command", "linker"),
    [
        (f"{LD} {SOUND}", "ld"),
        (f"env -i {LD} {SOUND}", "ld"),
        (f"mkdir t; ln -s {LD} t/ld.bfd; gcc -Bt -fuse-ld=bfd {BARE}", "ld.bfd"),
        (f"ln -s {LD} joiner; ./joiner {SOUND}", "joiner"),
        needing("clang", f"cp {LD} joiner; clang --ld-path=$PWD/joiner {BARE}", "joiner"),
        needing("lld", f"lld -flavor gnu {SOUND}", "lld"),
        needing("mold", f"mold -run gcc {BARE}", "mold"),
        needing("mold", f"mold -run ld {SOUND}", "mold"),
        needing("strace", f"strace -f -o log gcc {BARE}", "ld"),
    ],
)
def test_a_link_is_seen_once_however_it_is_started(built, command, linker):
    done = build(built, command)
    assert (done.status, done.verdicts) == (0, {"app": "pass"}), done.text
    assert (done.results[0]["linker"], done.build["capture"]) == (linker, "intercept")
    assert built.run("./app", check=False).returncode == 3


@pytest.mark.needs("mold")
@pytest.mark.parametrize("command", [f"{LD} {SOUND}", f"mold -run gcc {BARE}"])
def test_the_chosen_linker_replaces_one_that_is_named_by_its_path(built, command):
    script(built, "wrong", f'exec {LD} "$@" -z execstack')
    assert build(built, command, "--linker ./wrong").rules == ["structure.stack"]


@pytest.mark.parametrize("how", ["exec", ""])
def test_a_wrapper_is_the_linker(built, how):
    script(built, "t/ld", f'{how} {LD} "$@" -z execstack')
    done = audit(built, f"-- gcc -Bt {BARE}")
    assert (done.verdicts, done.rules) == ({"app": "fail"}, ["structure.stack"])


def test_a_script_that_only_has_a_linkers_name_hides_no_link(built):
    script(built, "test-ld", f"ld {SOUND}; ld {SOUND}")
    assert audit(built, "-- ./test-ld all").verdicts == {"app": "pass", "app#2": "pass"}


def test_a_program_that_only_has_a_linkers_name_is_left_alone(built):
    shutil.copy(shutil.which("cat"), built / "hello-mold")
    done = build(built, f"./hello-mold main.c > copy; ld {SOUND}", "--linker ld.bfd")
    assert (done.verdicts, (built / "copy").read_text()[:3]) == ({"app": "pass"}, "int")


FORWARDER = """
#include <unistd.h>
int main(int, char **argv) { execv("%s", argv); }
"""


@pytest.mark.parametrize("compiler", ["gcc", needing("i686-linux-gnu-gcc", "i686-linux-gnu-gcc")])
def test_a_statically_linked_linker(built, compiler):
    built.write({"forward.c": FORWARDER % LD})
    built.run(f"{compiler} -static forward.c -o ld.own")
    (result,) = audit(built, f"-- ./ld.own {SOUND}").results
    assert (result["linker"], result["verdict"]) == ("ld.own", "pass")


STATE = """
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
int main(int argc, char **argv, char **environment) {
  struct stat status;
  char line[999];
  while (*argv) printf("[%s]", *argv++);
  while (*environment) puts(*environment++);
  for (int n = 0; n < 99; n++) if (!fstat(n, &status)) printf("descriptor %d\\n", n);
  for (FILE *f = fopen("/proc/self/status", "r"); fgets(line, sizeof line, f);)
    if (line[0] == 'U' || line[3] == 'B' || line[3] == 'I') fputs(line, stdout);
  fputs(fgets(line, sizeof line, stdin), stderr);
  return 9;
}
"""


def test_a_linker_finds_everything_as_the_build_left_it(built):
    built.write({"state.c": STATE})
    built.run("gcc state.c -o ld.state")
    text = """exec > "$1" 2>&1 7< main.c; umask 027
        echo in | env -i B=é A=1 PYTHONHOME=x env --ignore-signal=PIPE,HUP,CHLD \\
            --block-signal=USR2 ./ld.state '' 'a b' main.o 2>&1; echo $?"""
    script(built, "build", text)
    built.run("./build plain")
    assert "1 link seen" in built.run([*LINKSPEC, "audit", "./build", "watched"], False).stdout
    assert (built / "watched").read_bytes() == (built / "plain").read_bytes()


def test_the_builds_environment_is_its_own(built):
    build(built, "env > seen")
    built.run(["sh", "-c", "env > plain"])
    assert {*(built / "seen").read_text().splitlines()} == {
        *(built / "plain").read_text().splitlines()
    }


SIGNALLED = """
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
static void nothing(int) {}
int main(void) {
  for (int n = 0, status; n < 20; n++) {
    if (!fork()) {
      timer_t timer;
      timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGWINCH}, &timer);
      sigaction(SIGWINCH, &(struct sigaction){.sa_handler = nothing}, 0);
      timer_settime(timer, 0, &(struct itimerspec){{0, 50000}, {0, 50000}}, 0);
      _exit(execlp("true", "true", NULL));
    }
    if (wait(&status) < 0 || status) return 1;
  }
}
"""


def test_signals_do_not_make_execve_fail(built):
    built.write({"signalled.c": SIGNALLED})
    built.run("gcc signalled.c -o signalled")
    assert build(built, f"./signalled; ld {SOUND}").status == 0


@pytest.mark.needs("gdb")
def test_sanitizers_and_debuggers_work(built):
    built.write({"leak.c": "void *malloc(unsigned long); int main(void) { return !malloc(9); }"})
    built.run("gcc -fsanitize=address leak.c -o leak")
    text = f"ld {SOUND}; ./leak 2> report || true; gdb -nx -batch -ex run ./app > debugged"
    assert build(built, text).status == 0
    assert "9 byte(s) leaked" in (built / "report").read_text()
    assert "exited with code 03" in (built / "debugged").read_text()


@pytest.mark.parametrize(
    ("starter", "why"),
    [
        needing("strace", "strace -o log", "a debugger or a tracer"),
        needing("bwrap", "bwrap --dev-bind / / --tmpfs /tmp --bind . $PWD", "in a sandbox"),
    ],
)
def test_a_link_that_cannot_be_captured_is_made_and_is_a_skip(built, starter, why):
    done = build(built, f"{starter} ld {SOUND}")
    assert (done.status, done.verdicts, why in done.text) == (3, {"app": "skip"}, True)
    assert built.run("./app", check=False).returncode == 3


def test_a_link_that_is_killed_outright_is_a_skip(built):
    script(built, "ld.dying", '[ "$1" = --version ] || kill -KILL $PPID')
    done = build(built, f"./ld.dying {SOUND} || true")
    assert (done.status, done.verdicts) == (3, {"app": "skip"})


def test_a_link_from_a_folder_that_is_gone_is_made(built):
    text = (
        f"mkdir gone; cd gone; rmdir ../gone; timeout 20 ld -r {built / 'main.o'} -o {built / 'r'}"
    )
    assert (build(built, text).status, (built / "r").exists()) == (3, True)


def test_a_daemon_goes_on_linking_after_the_audit(built):
    os.mkfifo(built / "go")
    script(built, "daemon", f"read line < go; ld {SOUND} -o late; echo $? > new; mv new status")
    script(built, "build", f"ld {SOUND}; setsid ./daemon > /dev/null 2>&1 &")
    built.run([*LINKSPEC, "audit", "--", "./build"])  # So nothing holds its streams open.
    (built / "go").write_text("now\n")
    deadline = time.monotonic() + 60
    while not (built / "status").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert (built / "status").read_text() == "0\n"


def test_an_audit_within_an_audit_says_what_it_may_miss(built):
    inner = f"{shlex.join(LINKSPEC)} audit"
    text = f"""{inner} --json inner.json -- sh -c 'ld {SOUND}; {LD} {SOUND} -o other' > said
        {inner} --capture intercept -- true 2> refused || echo $? >> refused"""
    assert build(built, text).verdicts == {"app": "pass", "other": "pass"}
    report = json.loads((built / "inner.json").read_text())
    (record,) = report["builds"]
    assert ([result["id"] for result in report["results"]], record["capture"]) == (["app"], "path")
    assert "cannot be intercepted here" in record["warnings"][0]
    assert record["warnings"][0] in (built / "said").read_text()
    assert (built / "refused").read_text().endswith("busy; use --capture path\n2\n")


@pytest.mark.needs("setpriv", "make")
@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a program to another user")
@pytest.mark.parametrize(
    ("command", "user", "words"),
    [
        (["sh", "-c", f"ld {SOUND} && ./as-other -u"], "1", "the command calls ./as-other"),
        (["make", "-s"], "1", "Makefile calls ./as-other"),
        (["./outer"], "0", "as-other ran without its privileges"),
    ],
)
def test_a_setuid_program_keeps_its_privileges_or_is_named(built, command, user, words):
    program = shutil.copy(shutil.which("id"), built / "as-other")
    os.chown(program, 1, 1)
    os.chmod(program, 0o4755)
    if built.run(["./as-other", "-u"]).stdout != "1\n":
        pytest.skip("setuid programs have no effect here")
    built.write({"Makefile": f"all:\n\tld {SOUND}\n\t@./as-other -u\n"})
    script(built, "outer", f"{LD} {SOUND}; ./inner # ./as-other\necho try ./as-other")
    script(built, "inner", "./as-other -u")
    done = built.run([*WITHOUT_CAPABILITIES, *LINKSPEC, "audit", "--", *command])
    assert done.stdout.startswith(f"{user}\n")
    assert (words in done.stdout, "1 passed" in done.stdout) == (True, True), done.stdout


@pytest.mark.needs("setpriv")
def test_links_are_seen_without_privileges(built):
    command = ["sh", "-c", f"{LD} {SOUND}"]
    assert (
        "1 passed" in built.run([*WITHOUT_CAPABILITIES, *LINKSPEC, "audit", "--", *command]).stdout
    )


def test_the_call_of_execve_for_aarch64():
    abi, calls = intercept.ABIS[0xC00000B7], []
    at, data = intercept.lay_out(abi, 0x2000, ["/a", "b"], ["C=d"])
    cpu = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
    cpu.mem_map(0, 0x2000)
    cpu.mem_write(at, data)
    cpu.mem_write(4, intercept.call_of_execve(abi, at))
    registers = [getattr(arm64_const, f"UC_ARM64_REG_X{n}") for n in (8, 0, 1, 2)]
    cpu.hook_add(unicorn.UC_HOOK_INTR, lambda *_: calls.append([*map(cpu.reg_read, registers)]))
    cpu.emu_start(4, 36)

    def text(address):
        return bytes(cpu.mem_read(address, 4)).partition(b"\0")[0]

    def texts(address):
        pointer = int.from_bytes(cpu.mem_read(address, 8), sys.byteorder)
        return [text(pointer), *texts(address + 8)] if pointer else []

    (execve, path, argv, environment), (exit_group, status, _, _) = calls
    assert (execve, exit_group, status) == (221, 94, 127)
    assert (text(path), texts(argv), texts(environment)) == (b"/a", [b"/a", b"b"], [b"C=d"])
