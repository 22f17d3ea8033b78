"""Choosing links, expecting them, excusing known failures, and the summary."""

import shutil
from pathlib import Path

import pytest

from auditing import SOUND, build, script
from linkspec.capture.selection import matches
from linkspec.toolchain.temporaries import without_temporaries
from workshop import Workshop

FAULTY = "--linker ./wrong"
KNOWN = f"{FAULTY} --known known.yaml"


@pytest.fixture
def faulty(built):
    """Its linker adds the options in $FAULT."""
    script(built, "wrong", 'exec ld "$@" $FAULT')
    return built


@pytest.mark.parametrize(
    ("pattern", "output", "is_match"),
    [
        ("app", "build/app", True),
        ("app*", "apps/helper", False),
        ("a[1]", "a[1]", True),
        ("CMakeFiles/*", "build/CMakeFiles/x/cmTC_1", True),
        ("Files/*", "build/CMakeFiles/x/cmTC_1", False),
        ("./app", "app", True),
        ("./app", "build/app", False),
        ("/dev/null", "/dev/null", True),
        ("/*/app", "app", True),
    ],
)
def test_patterns(pattern, output, is_match):
    assert matches(pattern, output) is is_match


def test_links_are_chosen_by_their_outputs(faulty):
    text = f"FAULT='-z execstack' ld {SOUND} -o probe; ld {SOUND}; ld {SOUND}"
    for options in ("--exclude 'pro*'", "--include app", "--include '*' --exclude probe"):
        done = build(faulty, text, f"{FAULTY} {options} --expect app")
        assert (done.status, list(done.verdicts)) == (0, ["app", "app#2"])
        assert (done.build["left_out"], "3 links seen, 1 left out" in done.text) == (
            ["probe"],
            True,
        )


@pytest.mark.parametrize(
    ("options", "fault", "status", "words"),
    [
        ("--expect app --expect ap", "", 2, "No link of ap was seen"),
        ("--expect other", "-z execstack", 1, "There are links of app"),
        ("--expect app --exclude app", "", 2, "expected, but was left out"),
        ("--include other", "", 2, "Every link was left out"),
        ("--include app --include ap", "", 0, "No link matches --include ap."),
        ("--update", "", 2, "--update needs --known"),
        ("--known absent.yaml", "", 2, "absent.yaml"),
        ("--save main.o", "", 2, "cannot write"),
    ],
)
def test_what_is_asked_for_and_missing(faulty, options, fault, status, words):
    done = build(faulty, f"FAULT='{fault}' ld {SOUND}", f"{FAULTY} {options}")
    assert (done.status, words in done.text) == (status, True), done.text


def test_a_known_failure_hides_no_other_and_is_missed_when_it_goes(faulty):
    def links(*faults):
        return "\n".join(f"FAULT='{fault}' ld {SOUND}" for fault in faults)

    stack, entry = "-z execstack", "-e main"
    done = build(faulty, links(stack, ""), f"{KNOWN} --update")
    assert (done.status, done.verdicts) == (0, {"app": "xfail", "app#2": "pass"})
    for faults, status, verdicts in [
        (("", stack), 0, ["pass", "xfail"]),
        ((stack, stack), 1, ["xfail", "fail"]),
        ((f"{stack} {entry}",), 1, ["fail"]),
        (("", ""), 1, ["pass", "xpass"]),
    ]:
        done = build(faulty, links(*faults), KNOWN)
        assert (done.status, list(done.verdicts.values())) == (status, verdicts), done.text
    assert build(faulty, f"{links(stack)} -o other", KNOWN).verdicts == {"other": "fail"}
    assert build(faulty, links(""), f"{KNOWN} --update").status == 0
    assert "structure.stack" not in (faulty / "known.yaml").read_text()


def test_a_new_site_does_not_pass_for_a_known_one_that_it_replaces(faulty):
    def link(*names):
        faulty.compile({f"{n}.s": f".globl {n}; {n}: ret\n" for n in names})
        return f"FAULT='-z muldefs' ld {SOUND} " + " ".join(f"{n}.o {n}.o" for n in names)

    assert build(faulty, link("a", "b"), f"{KNOWN} --update").verdicts == {"app": "xfail"}
    done = build(faulty, link("a", "b"), KNOWN)
    # A link that should have been refused has no further audit, so it is not wholly checked.
    assert (done.status, "kept the rest of the output from" in done.text) == (3, True)
    assert build(faulty, link("a", "c"), KNOWN).status == 1


def test_known_failures_hold_in_another_checkout_with_other_temporary_names(
    faulty, tmp_path_factory
):
    faulty.write({"twice.s": '.globl level; level: ret; .section .note.GNU-stack,""\n'})
    text = """t=$(mktemp -d); trap 'rm -r $t' EXIT
        FAULT='-z muldefs' gcc -nostdlib -static start.o main.o $PWD/level.o twice.s -o $t/app"""
    assert build(faulty, text, f"{KNOWN} --update").status == 3
    written = (faulty / "known.yaml").read_text()
    other = Workshop(Path(shutil.copytree(faulty.folder, tmp_path_factory.mktemp("a") / "b")))
    done = build(other, text, f"{KNOWN} --update")
    assert (done.status, list(done.verdicts.values())) == (3, ["xfail"])
    assert (other / "known.yaml").read_text() == written


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/tmp/main-0a1b2c.o:.text", "/var/tmp/main-ffffff.o:.text"),
        ("/tmp/cc3fGh9Z.ltrans0.ltrans.o", "/tmp/ccAAAAAA.ltrans0.ltrans.o"),
        ("/tmp/go-link-123/000001.o", "/tmp/go-link-98765/000001.o"),
        ("deps/rustcAb3dEf/symbols.o", "deps/rustc000000/symbols.o"),
        ("deps/app-0123456789abcdef", "deps/app-fedcba9876543210"),
        ("TryCompile-Ab3dEf/cmTC_01234", "TryCompile-zzzzzz/cmTC_abcde"),
    ],
)
def test_temporary_names(one, other):
    assert without_temporaries(one, Path("/b")) == without_temporaries(other, Path("/b"))


def test_other_names_stay_apart():
    text = "/tmp/a.o, /home/tmp/x/b.o, /bb/c.o and cc1.o:.text+0x10"
    assert without_temporaries(text, Path("/b")) == text.replace("/tmp/a", "<tmp>/a")


def test_one_failure_is_printed_once_with_its_notes(faulty):
    said = build(faulty, f"FAULT='-z execstack' ld {SOUND} -z unique-symbol", FAULTY).text
    block = said[said.index("FAIL") :].partition("\n\n")[0]
    assert (said.count("FAIL"), said.count("was not checked")) == (1, 1)
    assert "  note: the effect of -z unique-symbol was not checked" in block


def test_the_summary_gives_what_needs_action_first(faulty):
    text = f"""ld {SOUND} -o gap -z unique-symbol
        for n in $(seq 11); do FAULT='-z execstack' ld {SOUND}$n; done
        FAULT='-e main' ld {SOUND} -o last; false"""
    said = build(faulty, text, FAULTY).text
    details, summary = said.split("-v shows the other 2 in full.\n\n")
    assert "FAIL last" in details
    starts = [
        "FAIL app1, app2, app3 and 8 more   ./wrong: structure.stack",
        "FAIL last   ./wrong: structure.entry",
        "The command exited with 1.",
        "PARTIAL gap",
    ]
    assert all(map(str.startswith, summary.splitlines(), starts)), summary
