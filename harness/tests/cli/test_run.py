import hashlib
import json
import os
import re
import sys
from xml.etree import ElementTree

import pytest

from bench import DUPLICATE, RESOLVES, invoke, run_specs, script, without
from linkspec.report.result import Result, exit_status
from linkspec.results import Verdict
from linkspec.toolchain import identity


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
        (["-k", "nothing"], "no case has an id that contains nothing"),
        (["--cc", "tinycc"], "tinycc is not installed\n"),
        (["--cc", "armv9-linux-gnueabihf-gcc"], "package: gcc-armv9-linux-gnueabihf)"),
        (["--linker", "armv9-linux-gnueabihf-ld"], "package: binutils-armv9-linux-gnueabihf)"),
    ],
)
def test_a_run_that_judges_nothing_with_some_linker_is_not_green(shop, options, said):
    ran = run_specs(shop, RESOLVES, *options)
    assert ran.status == 2
    assert said in ran.text


def test_bad_paths_are_refused_before_the_run(shop):
    (shop / "empty").mkdir()
    shop.write({"file": "", "pins.yaml": "\narchive-serch: all", "empty/main.c": ""})
    for arguments, said in [
        ([shop / "nope"], "nope: there is no such file"),
        ([shop / "empty"], "there is no spec"),
        ([shop / "empty" / "main.c"], "main.c is not a spec"),
        (["archives"], "give -k archives"),
        (["--timeout", "nan"], "a number of seconds"),
        (["--json", shop / "file" / "x.json"], "cannot write"),
        (["--dialect", shop / "pins.yaml"], "pins.yaml:2"),
    ]:
        done = invoke("run", *arguments)
        assert (done.exit_code, said in done.output) == (2, True)


def test_selecting_and_stopping(shop):
    specs = {"one.yaml": RESOLVES, "two.yaml": DUPLICATE}
    assert [r["id"] for r in run_specs(shop, specs, "-k", "tw").results] == ["two"]
    assert run_specs(shop, specs, "-x", "--linker", "false").verdicts == ["fail"]


@pytest.mark.parametrize("matrix", ["[{pie: {}, fixed: {}}", "[{pie: {}, fixed: {lnik: {}}}]"])
def test_selecting_a_variant_does_not_hide_a_spec_whose_variants_cannot_be_read(shop, matrix):
    specs = {"broken.yaml": f"{RESOLVES}matrix: {matrix}\n", "pie.yaml": RESOLVES}
    ran = run_specs(shop, specs | {"other.yaml": "not a spec"}, "-k", "pie")
    assert (ran.status, ran.verdicts) == (2, ["error", "pass"])
    assert "broken.yaml:" in ran.text


@pytest.mark.parametrize("seconds", ["1e6", "inf"])
def test_a_time_limit_may_be_as_long_as_one_likes(shop, seconds):
    assert run_specs(shop, RESOLVES, "--timeout", seconds).verdicts == ["pass"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--existing", "--", "ld", "main.o"], "leave out `ld`"),
        (["--existing", "--", "main.o", "-o", "unlinked"], "cannot find unlinked; link it first"),
        (["--", "true"], "clean it first"),
    ],
)
def test_an_audit_with_nothing_to_judge_says_what_to_do(shop, arguments, said):
    done = shop.run([sys.executable, "-m", "linkspec", "audit", *arguments], check=False)
    assert (done.returncode, said in done.stdout + done.stderr) == (2, True)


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
    assert "click" in imported
    heavy = ("lief", "unicorn", "capstone", "hypothesis", "numpy", "pydantic")
    assert not [name for name in heavy if name in imported]


def linker_record(shop):
    (record,) = json.loads((shop / "report.json").read_text())["linkers"].values()
    return record


@pytest.mark.needs("ld.lld")
def test_a_report_says_which_linker_ran(shop):
    liar = script(shop, '[ "$1" = --version ] && echo "GNU ld 2.40" && exit; exec ld.lld "$@"')
    (shop / "link").symlink_to(liar)
    ran = run_specs(shop, RESOLVES, "--linker", shop / "link")
    record = linker_record(shop)
    assert record["files"] == {liar: hashlib.sha256((shop / "my-ld").read_bytes()).hexdigest()}
    assert (record["version"], record["unchanged"]) == ("GNU ld 2.40", True)
    assert "LLD" in record["marks"][0]
    assert "but its outputs are marked" in ran.text
    tools = json.loads((shop / "report.json").read_text())["tools"]
    assert tools["libc"] == os.confstr("CS_GNU_LIBC_VERSION")
    assert tools["compiler"] == shop.run("gcc --version").stdout.splitlines()[0]


def test_a_linker_that_is_replaced_during_the_run_is_not_judged(shop):
    rebuilt = script(shop, '[ "$1" = -o ] && echo "# rebuilt" >> "$0"; exec ld "$@"')
    ran = run_specs(shop, RESOLVES, "--linker", rebuilt)
    assert (ran.status, ran.verdicts, linker_record(shop)["unchanged"]) == (2, ["error"], False)


@pytest.mark.parametrize("answer", ["exec sleep 600", "exec yes", "touch litter; exit 3"])
def test_a_linker_need_not_answer_for_its_version(shop, monkeypatch, answer):
    monkeypatch.chdir(shop.folder)
    monkeypatch.setattr(identity, "_SECONDS", 0.5)
    linker = script(shop, f'[ "$1" = --version ] && {{ {answer}; }}; exec ld "$@"')
    assert run_specs(shop, RESOLVES, "--linker", linker).verdicts == ["pass"]
    assert linker_record(shop)["version"] == ""
    assert not (shop / "litter").exists()


def test_a_seed_varies_run_and_repro_alike(shop):
    spec = RESOLVES + "vary: {names: [level]}\n"
    ran = run_specs(shop, spec, "--seed", "7", "--linker", script(shop, without("strong.o")))
    assert ran.results[0]["again"].endswith("--seed 7")
    invoke("repro", shop / "specs/case.yaml", shop / "out", "--seed", "7")
    name = re.search(r"int (\w+)", (shop / "out/strong.c").read_text())[1]
    assert name != "level"
    assert name in ran.text


@pytest.mark.needs("clang")
def test_clang_compiles_the_specs(shop):
    assert run_specs(shop, RESOLVES, "--cc", "clang").verdicts == ["pass"]
    assert "clang" in json.loads((shop / "report.json").read_text())["tools"]["compiler"]


@pytest.mark.parametrize(("runtime", "is_advised"), [("", True), ("runtime: bare", False)])
def test_a_call_of_the_c_library_without_a_runtime_gets_advice(shop, runtime, is_advised):
    source = "int rand(void); int main(void) { return rand(); }"
    ran = run_specs(shop, f"title: t\nsources: {{a.c: '{source}'}}\nrun: {{exit: 0}}\n{runtime}")
    assert (ran.verdicts, "add `runtime: libc`" in ran.text) == (["error"], is_advised)
