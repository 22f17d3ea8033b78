"""Links with LTO: the capture, the linker's reports to the compiler, and the final link."""

import shutil
import subprocess
import sys

import pytest

from auditing import audit, build, script
from bench import invoke
from linkspec.shipped import SPECS

START = '__asm__(".globl _start\\n_start: call main; mov %eax, %edi; mov $60, %eax; syscall");'
SOURCES = {
    "main.c": """
        __attribute__((weak)) int level(void) { return 1; }
        int plain(void), from_member(void), imported(void);
        int called_back(void) { return 2; }
        int main(void) { return level() + plain() + from_member() + imported(); }
    """,
    "level.c": "__attribute__((noinline)) int level(void) { static volatile int n; return n; }",
    "member.c": "int from_member(void) { return 30; }",
    "spare.c": "int spare;",
    "plain.c": START + "int called_back(void); int plain(void) { return called_back() + 6; }",
    "library.c": "int imported(void) { return 4; }",
}
INPUTS = "-nostdlib plain.o main.o level.o libparts.a libimported.so"
GCC, CLANG = "gcc -O1 -flto", "clang -O1 -flto=thin -fuse-ld=lld"
NEEDS_CLANG = pytest.mark.needs("clang", "ld.lld")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """Gives the folder of the objects that a compiler makes."""
    folders = {}

    def folder_of(compiler):
        if compiler not in folders:
            folder = folders[compiler] = tmp_path_factory.mktemp("objects")
            for name, text in SOURCES.items():
                (folder / name).write_text(text)
            commands = (
                f"{compiler} -w -fPIC -c main.c level.c member.c spare.c; gcc -fPIC -c plain.c;"
                "ar rc libparts.a spare.o member.o;"
                "gcc -shared -nostdlib -fPIC library.c -o libimported.so"
            )
            subprocess.run(["sh", "-ec", commands], cwd=folder, check=True)
        return folders[compiler]

    return folder_of


@pytest.fixture
def link(shop, compiled):
    """Puts a compiler's objects in the shop, and gives the command that links them."""

    def command(compiler, options=""):
        shutil.copytree(compiled(compiler), shop.folder, dirs_exist_ok=True)
        return f"{compiler} {INPUTS} {options} -o app"

    return command


def files_in(shop):
    paths = (path for path in shop.folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths if path.name != "llvmcache.timestamp"}


def codes(done):
    return {cause["code"] for result in done.results for cause in result["causes"]}


@pytest.mark.parametrize(
    ("compiler", "options"),
    [
        (GCC, "-fuse-ld=gold -flto-partition=max"),
        pytest.param(GCC, "-fuse-ld=mold", marks=pytest.mark.needs("ld.mold")),
        pytest.param(CLANG, "-Wl,--thinlto-cache-dir=cache", marks=NEEDS_CLANG),
        pytest.param(CLANG, "-fuse-ld=lld-22", marks=pytest.mark.needs("clang", "ld.lld-22")),
        pytest.param(CLANG, "-fuse-ld=bfd -Wl,-plugin-opt=cache-dir=cache", marks=NEEDS_CLANG),
    ],
)
def test_a_link_passes_and_leaves_what_it_does_without_the_audit(shop, link, compiler, options):
    shop.run(command := link(compiler, options))
    before = files_in(shop)
    (shop / "app").unlink()
    done = audit(shop, f"-- {command}")
    assert done.verdicts == {"app": "pass"}, done.text
    assert done.results[0]["relocations"]["checked"] >= 5
    assert files_in(shop) == before


@pytest.mark.needs("ld.lld")
def test_fat_objects_are_judged_by_what_the_linker_took_from_them(shop, link):
    command = link(f"{GCC} -g -ffat-lto-objects -fcf-protection", "-Wl,-z,now,--as-needed")
    shop.write({"words": command.removeprefix("gcc")})
    lines = ["gcc @words", f"{command}-lld -fuse-ld=lld", f"{GCC} -g -r main.o level.o -o both.o"]
    done = build(shop, "\n".join(lines))
    assert done.verdicts == {"app": "pass", "app-lld": "pass", "both.o": "pass"}, done.text
    assert "called_back" in shop.run("nm app").stdout
    assert "from_member" not in shop.run("nm app").stdout, "it is inlined if LTO has run"


CORRUPT = """
import re, subprocess, sys
listing = subprocess.run(["objdump", "-dF", "app"], capture_output=True, text=True).stdout
start, offset = re.search(r"(\\w+) <main> \\(File Offset: 0x(\\w+)", listing).groups()
call = re.search(r"(\\w+):\\te8 .*<level>", listing)[1]
with open("app", "r+b") as file:
    file.seek(int(offset, 16) + int(call, 16) - int(start, 16) + 1)
    old = file.read(1)
    file.seek(-1, 1)
    file.write(bytes([old[0] ^ 1]))
"""


@pytest.mark.parametrize(
    ("compiler", "linker"), [(GCC, "ld.bfd"), pytest.param(CLANG, "ld.lld", marks=NEEDS_CLANG)]
)
def test_a_corrupted_call_is_found(shop, link, compiler, linker):
    command = link(compiler, "-flto-partition=max" if compiler == GCC else "")
    shop.write({"corrupt.py": CORRUPT})
    corrupt = f'[ "$PWD" != {shop.folder} ] || {sys.executable} corrupt.py'
    script(shop, "bad-ld", f'{linker} "$@" || exit\n{corrupt}')
    done = audit(shop, f"--linker ./bad-ld -- {command}")
    assert done.verdicts == {"app": "fail"}
    assert "<LTO object" in done.text
    assert "level" in done.text


@NEEDS_CLANG
def test_a_finding_is_not_blamed_if_the_repeat_has_other_code(shop, link):
    script(shop, "odd-ld", f'[ "$PWD" != {shop.folder} ] || set -- "$@" --lto-O0\nld.lld "$@"')
    done = audit(shop, f"--linker ./odd-ld -- {link(CLANG)}")
    assert done.verdicts == {"app": "partial"}
    assert "unblamed-finding" in codes(done)


def lying_linker(shop, edit):
    """GNU ld, with its resolutions changed by a sed script on their way to gcc."""
    script(shop, "lie/lto-wrapper", f'sed -i \'{edit}\' "$RESOLUTIONS"\nexec "$WRAPPER" "$@"')
    body = f"""
        for word; do
          shift
          case $word in
            -plugin-opt=-fresolution=*) export RESOLUTIONS="${{word#*=*=}}" ;;
            -plugin-opt=*lto-wrapper)
              export WRAPPER="${{word#*=}}"
              word=-plugin-opt={shop.folder}/lie/lto-wrapper ;;
          esac
          set -- "$@" "$word"
        done
        exec ld.bfd "$@"
    """
    script(shop, "lying-ld", body)
    return "--linker ./lying-ld"


WEAK_PREVAILS = "s/PREVAILING_DEF_IRONLY level/PREEMPTED_IR level/; t;"
WEAK_PREVAILS += " s/PREEMPTED_IR level/PREVAILING_DEF_IRONLY level/"


@pytest.mark.parametrize(
    ("edit", "options", "rule", "words"),
    [
        (WEAK_PREVAILS, "", "lto.prevailing", "but the strong one in level.o does"),
        ("s/PREVAILING_DEF main/PREEMPTED_REG main/", "", "lto.prevailing", "that it does not"),
        ("s/RESOLVED_DYN/RESOLVED_EXEC/", "", "lto.prevailing", "but libimported.so does"),
        ("s/DEF called_back/DEF_IRONLY called_back/", "", "lto.visible", "plain.o uses it"),
        ("s/_EXP from_member/ from_member/", "-shared", "lto.visible", "it must be exported"),
    ],
)
def test_a_wrong_resolution_is_found(shop, link, edit, options, rule, words):
    done = audit(shop, f"{lying_linker(shop, edit)} -- {link(GCC, options)}")
    assert done.rules == [rule], done.text
    assert words in done.text


def test_a_cautious_resolution_is_no_fault(shop, link):
    done = audit(shop, f"{lying_linker(shop, 's/_IRONLY//')} -- {link(GCC)}")
    assert done.verdicts == {"app": "pass"}, done.text
    assert "from_member" in shop.run("nm app").stdout


@pytest.mark.parametrize(
    ("option", "words"),
    [("-u spare", "(spare.o) was taken"), ("--defsym from_member=plain", "(member.o) belongs in")],
)
def test_a_wrong_choice_of_members_is_found(shop, link, option, words):
    script(shop, "odd-ld", f'exec ld.bfd {option} "$@"')
    done = audit(shop, f"--linker ./odd-ld -- {link(GCC)}")
    assert done.rules == ["archive.needed-member"]
    assert words in done.text


@NEEDS_CLANG
def test_lld_may_take_bitcode_for_a_call_that_generated_code_might_make(shop):
    shop.write({"main.c": START + "int main(void) { return 0; }", "set.c": "void memset(void) {}"})
    shop.run("clang -w -fno-builtin -flto -c main.c set.c")
    words = "main.o -u main --start-lib set.o --end-lib -o app"
    assert audit(shop, f"-- ld.lld {words}").verdicts == {"app": "pass"}
    assert "memset" in shop.run("nm app").stdout


@pytest.mark.parametrize("compiler", [GCC, pytest.param(CLANG, marks=NEEDS_CLANG)])
def test_the_compilers_failure_is_not_the_linkers(shop, compiler):
    shop.write({"bad.c": 'void _start(void) { __asm__("no_such_instruction"); }'})
    done = audit(shop, f"-- {compiler} -nostdlib bad.c -o app")
    assert done.verdicts == {"app": "skip"}
    assert "the compiler that LTO runs has failed" in done.text


def test_a_refusal_after_the_compiler_has_done_its_part_is_the_linkers(shop, link):
    script(shop, "late-ld", 'ld.bfd "$@" || exit\ncase "$*" in *level.o*) exit 1; esac')
    assert audit(shop, f"--linker ./late-ld -- {link(GCC)}").rules == ["link.sound-link-succeeds"]


@pytest.mark.parametrize(
    ("compiler", "linker"), [(GCC, "ld.bfd"), pytest.param(CLANG, "ld.lld", marks=NEEDS_CLANG)]
)
@pytest.mark.parametrize(("waiver", "verdict"), [("allow-multiple", "fail"), ("never", "skip")])
def test_an_early_refusal_is_blamed_only_if_the_plugin_works(
    shop, link, compiler, linker, waiver, verdict
):
    script(shop, "early-ld", f'case "$*" in *{waiver}*) ;; *level.o*) exit 1; esac; {linker} "$@"')
    assert audit(shop, f"--linker ./early-ld -- {link(compiler)}").verdicts == {"app": verdict}


@NEEDS_CLANG
def test_a_linker_can_be_called_again_after_the_build_has_removed_its_symbolic_link(shop, link):
    command = link(CLANG, f"--ld-path={shop / 'ld'}")
    done = build(shop, f"ln -s {shutil.which('ld.lld')} ld\n{command}\nrm ld")
    assert done.verdicts == {"app": "pass"}, done.text


@pytest.mark.parametrize(
    ("compiler", "verdict"), [(GCC, "partial"), pytest.param(CLANG, "pass", marks=NEEDS_CLANG)]
)
def test_a_call_within_ir_is_known_to_be_wrapped_only_if_the_compiler_was_told(
    shop, link, compiler, verdict
):
    shop.write({"wrap.c": "int __wrap_from_member(void) { return 0; }"})
    command = link(compiler, "wrap.c -Wl,--wrap=from_member").replace("libparts.a", "member.o")
    done = audit(shop, f"-- {command}")
    assert done.verdicts == {"app": verdict}, done.text


def test_a_pattern_that_may_match_a_generated_object_is_not_judged(shop, link):
    shop.write({"app.ld": "SECTIONS { .code : { *.o(.text .text.*) } } INSERT AFTER .text"})
    done = audit(shop, f"-- {link(GCC, '-T app.ld')}")
    assert done.verdicts == {"app": "partial"}
    assert "the pattern *.o" in done.text


def test_what_cannot_be_captured_is_partial(shop, link):
    shop.run(link(f"{GCC} -g -ffat-lto-objects -fcf-protection"))
    plugin = shop.run("gcc -print-file-name=liblto_plugin.so").stdout.strip()
    words = f"-plugin {plugin} -pie {INPUTS} -o app"
    done = audit(shop, f"--existing -- {words}")
    assert (done.verdicts, codes(done)) == ({"app": "partial"}, {"no-plan"}), done.text
    shop.write({"other.c": "int onload(void) { return 0; }"})
    shop.run("gcc -shared -fPIC other.c -o other.so")
    done = audit(shop, f"-- ld -plugin ./other.so -shared {INPUTS} -o app")
    assert done.verdicts == {"app": "partial"}
    assert "unchecked-option" in codes(done)


def test_a_spec_is_skipped_for_a_linker_without_lto_and_can_be_repeated_without_linkspec(shop):
    spec = SPECS / "lto" / "fat.yaml"
    assert "does not take the LTO objects of gcc" in invoke("run", spec, "--linker", "model").output
    assert invoke("repro", spec, shop / "out").exit_code == 0
    assert "exit status 42" in shop.run("sh out/repro.sh").stdout
