import sys
from xml.etree import ElementTree

import pytest

from bench import DUPLICATE, RESOLVES, invoke, run_specs, script
from linkspec.report.result import Result, Verdict, exit_status


def test_a_broken_spec_gives_its_line_and_the_others_still_run(shop):
    ran = run_specs(shop, {"a.yaml": RESOLVES.replace("run:", "rnu:"), "b.yaml": RESOLVES})
    assert (ran.status, ran.verdicts) == (2, ["error", "pass"])
    assert "a.yaml:7:" in ran.text
    assert "`run`" in ran.text


def test_a_source_that_does_not_compile_is_an_error(shop):
    ran = run_specs(shop, RESOLVES.replace("return 22", "return nothing"))
    assert ran.verdicts == ["error"]
    assert "nothing" in ran.text


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--linker", "ld.lld-99"], "lld-99)"),
        (["--linker", "ld", "--linker", "./nope"], "no linker called ./nope"),
        (["--cc", "clang-99"], "clang-99)"),
        (["--arch", "vax"], "vax"),
        (["-k", "nothing"], "Nothing was judged"),
    ],
)
def test_a_run_that_judges_nothing_with_some_linker_is_not_green(shop, options, said):
    ran = run_specs(shop, RESOLVES, *options)
    assert ran.status == 2
    assert said in ran.text


def test_bad_paths_are_refused_before_the_run(shop):
    shop.write({"file": "", "pins.yaml": "\narchive-serch: all"})
    for arguments, said in [
        ([shop / "nope"], "no such file"),
        (["--json", shop / "file" / "x.json"], "cannot write"),
        (["--dialect", shop / "pins.yaml"], "pins.yaml:2"),
    ]:
        done = invoke("run", *arguments)
        assert (done.exit_code, said in done.output) == (2, True)


def test_selecting_and_stopping(shop):
    specs = {"one.yaml": RESOLVES, "two.yaml": DUPLICATE}
    assert [r["id"] for r in run_specs(shop, specs, "-k", "tw").results] == ["two"]
    assert run_specs(shop, specs, "-x", "--linker", "false").verdicts == ["fail"]


def test_a_linkers_words_stay_text_in_every_report(shop):
    linker = script(shop, r"printf '\033]0;x\007 [bold]<b>&\001\377\n'; exit 1")
    ran = run_specs(shop, RESOLVES, "--linker", linker, "--linker", "ld", "--junit", shop / "j.xml")
    assert "[bold]<b>&\\x01" in ran.text
    assert "\033" not in ran.text
    root = ElementTree.parse(shop / "j.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == ("2", "1")
    assert "<b>&" in root.find("testsuite/testcase/failure").text


@pytest.mark.parametrize(
    ("verdicts", "status"),
    [
        ("pass skip xfail", 0),
        ("pass fail", 1),
        ("xpass", 1),
        ("fail error", 2),
        ("skip", 2),
        ("", 2),
    ],
)
def test_exit_status(verdicts, status):
    assert (
        exit_status([Result("a", "ld", "x86_64", Verdict(v)) for v in verdicts.split()]) == status
    )


def test_help_imports_nothing_heavy(shop):
    imported = shop.run([sys.executable, "-X", "importtime", "-m", "linkspec", "--help"]).stderr
    assert "typer" in imported
    assert not [name for name in ("lief", "unicorn", "capstone", "hypothesis") if name in imported]
