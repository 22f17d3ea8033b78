"""`linkspec audit` around real builds."""

import os
import shutil

import pytest

from auditing import SOUND, audit, build, script
from linkspec.capture.shim_files import keep_import_library
from patching import Patch

ABSOLUTE_FRAME = """
    .text
f:  ret
    .section .eh_frame, "a", @progbits
0:  .long 16, 0
    .byte 1, 'z, 'R, 0, 1, 0x78, 16, 1, 0, 0, 0, 0
    .long 24
1:  .long 1b - 0b
    .quad f, 1
    .long 0
    .section .note.GNU-stack, "", @progbits
"""


@pytest.mark.parametrize(
    ("command", "linker"),
    [
        pytest.param(command, linker, marks=pytest.mark.needs(command.split()[0], linker))
        for command, linker in [
            ("gcc", "ld"),
            ("gcc -fuse-ld=gold", "ld.gold"),
            ("gcc -fuse-ld=mold", "ld.mold"),
            ("clang -fuse-ld=lld-22", "ld.lld-22"),
            ("musl-gcc -static", "ld"),
        ]
    ],
)
def test_a_driver_gets_its_own_linker_and_the_same_output(built, command, linker):
    done = audit(built, f"-- {command} main.c level.c -o watched")
    (result,) = done.results
    assert (done.status, result["verdict"], result["linker"]) == (0, "pass", linker)
    assert result["relocations"]["checked"] > 0
    built.run(f"{command} main.c level.c -o plain")
    assert (built / "watched").read_bytes() == (built / "plain").read_bytes()


@pytest.mark.needs("clang")
@pytest.mark.parametrize("capture", ["auto", "path"])
def test_a_cross_driver_gets_its_prefixed_linker(built, monkeypatch, capture):
    script(built, "bin/powerpc64le-linux-gnu-ld", "echo cross > seen; echo > app")
    monkeypatch.setenv("PATH", f"{built / 'bin'}:{os.environ['PATH']}")
    done = audit(
        built,
        f"--capture {capture} -- clang --target=powerpc64le-linux-gnu -nostdlib main.o -o app",
    )
    assert (built / "seen").read_text() == "cross\n"
    assert (done.status, done.verdicts) == (
        1,
        {"app": "fail"},
    )  # The CPU is unknown, but that is no ELF.


@pytest.mark.parametrize("capture", ["auto", "path"])
@pytest.mark.parametrize("how", ["-- ld", f"-- {shutil.which('ld')}", "--linker model -- ld"])
def test_a_bare_linker(built, how, capture):
    done = audit(built, f"--capture {capture} {how} {SOUND}")
    assert (done.status, done.verdicts) == (0, {"app": "pass"})
    assert "1 link seen" in done.text
    assert built.run("./app", check=False).returncode == 3


def test_a_linker_with_a_command_line_of_its_own(built):
    script(built, "odd", 'output=$1; shift; exec ld "$@" -o "$output"')
    built.write({"words": SOUND})
    done = audit(built, "--linker './odd {output} {inputs}' -- ld @words")
    assert (done.status, done.verdicts) == (0, {"app": "pass"})


def test_files_are_judged_as_they_were_at_the_link(built):
    done = build(
        built,
        """mkdir deep; cp level.o 'deep/le vel.o'; cp main.o deep/m.o; ar rcT deep/libt.a deep/le*.o
        echo 'GROUP ( m.o -lt )' > deep/list; echo '@inner -o thin' > outer
        echo 'start.o -L deep "deep/list"' > inner; ld @outer; rm -r deep outer inner
        echo 'V { level; };' > map; ld -shared level.o --version-script=map -o libl.so; rm map
        ld start.o main.o -L. -ll -o dynamic -dynamic-linker /lib64/ld-linux-x86-64.so.2
        ld -shared other.o -o libl.so; strip libl.so; echo spoilt > dynamic""",
    )
    names = ["thin", "libl.so", "dynamic", "libl.so#2"]
    assert (done.status, done.verdicts) == (0, dict.fromkeys(names, "pass")), done.text


def test_a_linker_script_is_kept_too(built):
    built.write({"layout": "SECTIONS { .text 0x500000 : { *(.text) } }"})
    assert build(built, f"ld {SOUND} -Tlayout; rm layout").verdicts == {"app": "pass"}


def test_so_is_a_file_that_only_a_rule_of_the_script_names(built):
    built.write({"layout": "SECTIONS { .text 0x500000 : { level.o(.text) *(.text) } }"})
    assert build(built, "ld start.o main.o -Tlayout -o app; rm level.o").verdicts == {"app": "pass"}


def test_an_output_may_replace_an_input(built):
    script(built, "inplace", "ld -r main.o level.o -o new.o && mv new.o main.o")
    done = audit(built, "--linker ./inplace -- ld -r main.o level.o -o main.o")
    assert (done.status, done.verdicts) == (0, {"main.o": "pass"})


@pytest.mark.needs("make")
def test_a_parallel_make(built):
    names = [f"app{n}" for n in range(6)]
    built.write(
        {"Makefile": f"all: {' '.join(names)}\napp%:\n\t@ld start.o main.o level.o -o $@\n"}
    )
    assert audit(built, "-- make -j6").verdicts == dict.fromkeys(names, "pass")


def test_the_build_sees_no_difference(built, capfd):
    script(built, "bin/ld.chatty", "echo out; echo error >&2; env | grep -i linkspec-shims; exit 7")
    text = "ld start.o main.o || echo $?; ld --version; gcc main.o || echo $?"
    plain = built.run(["sh", "-c", text], check=False)
    capfd.readouterr()
    build(built, text)
    assert capfd.readouterr() == (plain.stdout, plain.stderr)
    build(built, "ld a.o || echo $?", "--linker bin/ld.chatty")
    assert capfd.readouterr() == ("out\n7\n", "error\n")


def test_a_shim_that_a_build_noted_still_links_afterwards(built):
    build(built, "gcc -print-prog-name=ld > noted", "--capture path")
    assert "linkspec-shims" in (built / "noted").read_text()
    built.run(f"{(built / 'noted').read_text().strip()} {SOUND}")
    assert built.run("./app", check=False).returncode == 3


@pytest.mark.parametrize("text", ["true", "ld --version; ld -v; gcc -Wl,--version; ld --help"])
def test_no_link_is_no_success(built, text):
    done = build(built, text)
    assert (done.status, done.results) == (2, [])
    assert "0 links seen" in done.text


def test_a_build_that_fails_for_no_fault_of_a_link_is_not_green(built):
    done = build(built, f"ld {SOUND}; false")
    assert (done.status, done.verdicts) == (2, {"app": "pass"})


def test_a_link_that_is_rightly_refused_passes(built):
    done = build(built, f"ld {SOUND}; ld start.o main.o -o bad")
    assert (done.status, done.verdicts) == (2, {"app": "pass", "bad": "pass"})
    assert "The command exited with 1" in done.text
    assert "bad: rightly refused: " in done.text
    assert build(built, f"ld start.o main.o -o probe || true; ld {SOUND}").status == 0


def test_a_passing_debug_build_does_not_look_like_a_failing_one(shop):
    shop.write({"a.c": "int main(void) { return 0; }"})
    done = audit(shop, "-- gcc -g a.c")
    assert (done.status, done.results[0]["exemptions"]) == (0, ["hidden-stays-global"])
    assert "exemption" not in done.text
    assert "debug sections, which the total leaves out: " in done.text
    assert "exemption hidden-stays-global" in audit(shop, "-v -- gcc -g a.c").text


def test_a_pass_that_was_checked_in_part_says_so(built):
    built.run(f"ld {SOUND}")
    (built / "app").write_bytes(Patch((built / "app").read_bytes()).header(shentsize=1).data)
    done = audit(built, f"--existing -- {SOUND}")
    assert done.status == 0
    assert "app: section headers, .symtab and unloaded sections are unchecked" in done.text


def test_a_wrong_refusal_says_where_the_linkers_words_are(built):
    script(built, "wrong", 'case "$*" in *level.o*) echo no >&2; exit 1;; esac; exec ld "$@"')
    assert "in the build's own output" in audit(built, f"--linker ./wrong -- ld {SOUND}").text


@pytest.mark.parametrize(
    ("text", "inputs", "rule"),
    [
        ("exit 1", "level.o", "link.sound-link-succeeds"),
        ("exit 0", "level.o", "link.sound-link-succeeds"),  # It leaves the old output.
        ("kill -SEGV $$", "level.o", "link.ends-cleanly"),
        ("kill -SEGV $$", "level.o --no-such", "link.ends-cleanly"),
        ('exec ld "$@" -z muldefs', "level.o other.o", "resolution.no-duplicates"),
        ('exec ld "$@" -z execstack', "level.o", "structure.stack"),
        ("echo text > app", "level.o", "structure.header"),
    ],
)
def test_a_wrong_linker_fails(built, text, inputs, rule):
    built.run(f"ld {SOUND}")
    script(built, "wrong", text)
    done = audit(built, f"--linker ./wrong -- ld start.o main.o {inputs} -o app")
    assert (done.status, done.rules) == (1, [rule])


def test_a_shim_dies_as_its_linker_did(built):
    script(built, "wrong", "kill -SEGV $$")
    assert "died of SIGSEGV" in audit(built, f"--linker ./wrong -- ld {SOUND}").text


def test_a_finding_names_a_temporary_object_by_its_source(built):
    script(built, "wrong", 'exec ld "$@" -z muldefs')
    done = audit(built, "--linker ./wrong -- gcc main.c level.c other.c")
    assert "defined in <level.c> and in <other.c>" in done.text


def test_a_refusal_under_a_script_is_not_put_down_to_gc_sections(built):
    built.write({"app.ld": "ENTRY(_start) SECTIONS { .text : { *(.text) } } ASSERT(0, no)"})
    done = build(built, f"ld.linkspec {SOUND} -T app.ld --gc-sections || true")
    assert list(done.verdicts.values()) == ["pass"], done.text


@pytest.mark.parametrize(
    ("command", "verdict", "words"),
    [
        (f"ld {SOUND} --traditional-format", "partial", "--traditional-format"),
        (f"ld {SOUND} layout", "partial", "beyond the model: "),
        (f"ld {SOUND} --icf=all || true", "skip", "does not take --icf=all"),
        (f"ld {SOUND} -z unique-symbol", "partial", "-z unique-symbol was not checked"),
        (
            f"ld {SOUND} -Ttext=0x401000 -Tdata=0x401000 other.o -z muldefs || true",
            "skip",
            "may run into",
        ),
    ],
)
def test_what_is_not_wholly_judged_is_not_green(built, command, verdict, words):
    built.write({"layout": "SECTIONS { .text 0x500000 : { *(.text) } }"})
    done = build(built, f"ld {SOUND} -o probe; {command}")
    assert (done.status, list(done.verdicts.values())) == (3, ["pass", verdict])
    assert words in done.text


def test_an_output_that_cannot_be_created_must_be_refused(built):
    done = build(built, f"mkdir dir; ld {SOUND} -o absent/app || ld {SOUND} -o dir || true")
    assert (done.status, list(done.verdicts.values())) == (0, ["pass", "pass"])
    assert "absent/app cannot be created" in done.text


def test_a_refusal_is_not_excused_because_the_build_later_removes_the_folder(built):
    script(built, "fussy", f'rmdir {built / "gone"} && exit 1; exec ld "$@"')
    done = build(built, f"mkdir gone; ld {SOUND} -o gone/app", "--linker ./fussy")
    assert done.rules == ["link.sound-link-succeeds"]


def test_a_refusal_is_worth_nothing_from_a_linker_that_refuses_all(built):
    done = audit(built, "--linker false -- ld start.o main.o -o app")
    assert (done.status, done.verdicts) == (2, {"app": "skip"})
    assert "also refuses a trivial, valid link" in done.text


def test_a_keyword_that_the_linker_does_not_know_is_no_fault(built):
    script(built, "deaf", 'exec ld $(echo "$@" | sed s/nodelete/nosuch/)')
    done = audit(built, "-v --linker ./deaf -- ld -shared level.o -z nodelete")
    assert (done.status, done.rules) == (3, [])
    assert "does not know -z nodelete" in done.text


def test_max_unchecked(built):
    assert build(built, f"ld {SOUND}", "--max-unchecked 0").status == 0
    # A linker may re-encode the absolute pointer of this unwind record, so it is not followed.
    built.compile({"frame.s": ABSOLUTE_FRAME})
    gaps = "ld -shared frame.o"
    (result,) = build(built, gaps).results
    count = result["relocations"]["unchecked"]
    assert (result["verdict"], count > 0) == ("partial", True)
    statuses = [build(built, gaps, f"--max-unchecked {n}").status for n in (count - 1, count)]
    assert (build(built, gaps).status, statuses) == (3, [1, 0])


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (f"ld {SOUND} --traditional-format", 3),
        (f"ld {SOUND} --icf=all || true", 1),
    ],
)
def test_max_unchecked_allows_only_relocations_to_be_unchecked(built, command, status):
    assert build(built, command, "--max-unchecked 1000").status == status


def test_max_unchecked_does_not_allow_a_link_with_no_plan(built):
    built.run("gcc -c -flto level.c")
    built.run(f"gcc -nostdlib -static -flto {SOUND}")
    done = audit(built, f"--max-unchecked 1000 --existing -- -plugin liblto_plugin.so {SOUND}")
    assert (done.status, done.verdicts) == (1, {"app": "partial"}), done.text


def test_an_existing_output_is_judged_as_it_is(built):
    built.run(f"ld {SOUND}")
    assert audit(built, f"--existing -- {SOUND}").status == 0
    built.run(f"ld {SOUND} -z execstack")
    before = (built / "app").read_bytes()
    done = audit(built, f"--existing -- {SOUND}")
    assert (done.status, done.rules) == (1, ["structure.stack"])
    assert (built / "app").read_bytes() == before


def test_without_a_linker_to_probe_any_sound_dialect_passes(built):
    built.run("ar rc libl.a level.o")
    built.run(f"ld {SOUND}")  # What a linker that searches archives backwards too would write.
    arguments = "start.o libl.a main.o -o app"
    assert audit(built, f"--existing -- {arguments}").status == 0
    assert audit(built, f"--existing --linker ld -- {arguments}").rules == [
        "resolution.no-undefined"
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--existing -- start.o -o absent", "cannot find absent"),
        ("--existing -- absent.o -o main.o", "cannot find absent.o"),
        ("--existing -- -o main.o", "no input files"),
        ("-- no-such-program", "cannot run no-such-program"),
        ("-- ./ld a.o", "cannot run ./ld"),
        ("--linker no-such-linker -- true", "no-such-linker"),
        (f"--timeout 0.01 --linker 'sh -c \"sleep 0.1; exit 1\"' -- ld {SOUND}", "stopped after"),
    ],
)
def test_bad_input(built, arguments, words):
    done = audit(built, arguments)
    assert done.status == 2
    assert words in done.text


def test_a_link_that_the_build_cuts_short_is_a_skip(built):
    script(built, "slow", 'case "$*" in *hung*) exec sleep 60;; esac; exec ld "$@"')
    done = build(built, f"ld {SOUND}; timeout 2 ld {SOUND} -o hung || true", "--linker ./slow")
    assert (done.status, done.verdicts) == (3, {"app": "pass", "hung": "skip"})


def test_an_import_library_is_kept_as_it_was_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "new.o").write_text("written")
    (copy,) = keep_import_library(str(tmp_path), ["--out-implib", "new.o"]).values()
    assert (tmp_path / copy).read_text() == "written"
    assert keep_import_library(str(tmp_path), ["--out-implib=new.o", "--in-implib=./new.o"]) == {}


def test_a_control_link_writes_to_no_path_that_an_unknown_option_names(built):
    build(built, f"ld start.o main.o -o app --out-implib={built / 'mine'} || echo mine > mine")
    assert (built / "mine").read_text() == "mine\n"


@pytest.mark.parametrize("option", ["--spare-dynamic-tags=3", "--spare-dynamic-tags 3"])
def test_the_value_of_an_unknown_option_is_no_input(built, option):
    script(built, "wrong", 'exec ld "$@" -e main')
    assert audit(built, f"--linker ./wrong -- ld {option} {SOUND}").rules == ["structure.entry"]


def test_a_number_with_a_leading_zero_is_octal(built):
    assert audit(built, f"-- ld {SOUND} -z stack-size=010000").status == 0


@pytest.mark.parametrize(
    ("linker", "arguments", "verdicts"),
    [
        ('exec ld "$@"', "-T named.ld", {"named": "pass"}),
        ('exec ld "$@"', "-T named.ld -o app", {"app": "pass"}),
        ('exec ld "$@" -e main', "-T named.ld", {"named": "fail"}),
        ('exec ld "$@" -o a.out', "-T named.ld", {"named": "fail"}),
        ('exec ld "$@"', "named.ld", {"named": "skip"}),  # GNU ld has opened a.out by then.
    ],
)
def test_a_script_names_the_output_only_if_the_command_does_not(built, linker, arguments, verdicts):
    layout = "SECTIONS { .spare : { *(.spare) } } INSERT AFTER .text" if "-T" in arguments else ""
    built.write({"named.ld": f'/* OUTPUT(old) */ OUTPUT("named") {layout}'})
    script(built, "mine", linker)
    done = audit(built, f"--linker ./mine -- ld start.o main.o level.o {arguments}")
    assert done.verdicts == verdicts, done.text


@pytest.mark.needs("aarch64-linux-gnu-as", "aarch64-linux-gnu-ld")
def test_an_erratum_that_is_left_is_a_finding(shop):
    code = "adrp x0, v; ldr x1, [x2]; ldr x3, [x0, :lo12:v]; ret; .data; .balign 8; v: .quad 1"
    shop.write({"a.s": f".globl _start; .balign 4096; _start: .fill 1022, 4, 0xd503201f; {code}\n"})
    shop.run("aarch64-linux-gnu-as a.s -o a.o")
    option = "--fix-cortex-a53-843419"
    for given, verdict in ((option, "pass"), ("", "fail")):
        shop.run(f"aarch64-linux-gnu-ld a.o -o app {given}")
        assert audit(shop, f"--existing -- a.o -o app {option}").verdicts == {"app": verdict}


@pytest.mark.parametrize(("fault", "verdict"), [("", "pass"), ("-u spare", "partial")])
@pytest.mark.parametrize("folder", ["", "$PWD/"])
def test_a_large_archive_passes_unless_it_gives_too_much(built, folder, fault, verdict):
    built.compile({"spare.c": "long spare = 0x1122334455667788;"})
    script(built, "greedy", f'exec ld {fault} "$@"')
    text = f"""for n in $(seq 101); do ln spare.o spare$n.o; done; ar rc lib.a level.o spare?*.o
        ld start.o main.o {folder}lib.a -o app"""
    assert build(built, text, "--linker ./greedy").verdicts == {"app": verdict}
