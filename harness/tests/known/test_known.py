import re
import shutil
from dataclasses import replace

import pytest
import yaml

from bench import RESOLVES, invoke, run_specs, script
from linkspec.known import matching
from linkspec.known.matching import Entry, Precedence, excuse
from linkspec.report.result import Result
from linkspec.report.signature import match_one_to_one, matches, signature
from linkspec.results import Code, Finding, Reason, Verdict
from linkspec.shipped import SPECS
from linkspec.toolchain.versions import in_range, is_called, name_and_version

TWO_NAMES = """\
title: Two strong definitions replace two weak ones
sources:
  main.c: "int a(void), b(void); int main(void) { a(); b(); return 0; }"
  weak.c: |
    __attribute__((weak)) int a(void) { return 1; }
    __attribute__((weak)) int b(void) { return 2; }
  a.c: "int a(void) { return 3; }"
  b.c: "int b(void) { return 4; }"
expect: {app: {resolves: {a: a.o}}}
"""
TWO_LINKS = TWO_NAMES + "link: {first: main.o weak.o a.o, app: main.o weak.o a.o b.o}\n"
SOUND = 'exec ld "$@"'
WRONG_EXIT = "load.behaviour: app exited with 11"


def swapping(*objects, output="*"):
    """GNU ld, told that the definitions in some objects are weak too."""
    weaken = "".join(f"cp {o} {o}.kept; objcopy --weaken {o}; " for o in objects)
    restore = "".join(f"mv {o}.kept {o}; " for o in objects)
    return f'case $2 in "") ;; {output}) {weaken} ld "$@"; {restore} exit;; esac; {SOUND}'


@pytest.fixture
def run(shop):
    def run(body, *options, spec=RESOLVES, name="my-ld"):
        linker = script(shop, body, name)
        return run_specs(shop, spec, "--linker", linker, "--known", shop / "k.yaml", *options)

    return run


def test_a_failure_is_recorded_excused_and_missed_when_it_goes(shop, run):
    faulty = swapping("strong.o")
    assert run(faulty, "--update").status == 0
    text = (shop / "k.yaml").read_text().replace("Not explained yet.", "It takes the first.")
    shop.write({"k.yaml": text})
    ran = run(faulty)
    assert (ran.status, ran.verdicts) == (0, ["xfail"])
    assert "resolution.strong-beats-weak" in ran.rules
    assert ran.results[0]["reasons"] == ["known: It takes the first."]
    assert "It takes the first." in ran.text
    by_file = [shop / "specs/case.yaml", "--linker", shop / "my-ld", "--known", shop / "k.yaml"]
    assert invoke("run", *by_file).exit_code == 0
    assert run(faulty, "--strict").verdicts == ["fail"]
    assert run(faulty, name="other-ld").verdicts == ["fail"]
    ran = run(SOUND)
    assert (ran.status, ran.verdicts) == (1, ["xpass"])
    assert run(SOUND, "--update").verdicts == ["pass"]
    assert yaml.safe_load((shop / "k.yaml").read_text())["faults"] == []


def test_the_same_rule_at_another_symbol_still_fails(run):
    run(swapping("a.o"), "--update", spec=TWO_NAMES)
    assert run(swapping("a.o"), spec=TWO_NAMES).verdicts == ["xfail"]
    assert run(swapping("b.o"), spec=TWO_NAMES).verdicts == ["fail"]
    assert run(swapping("a.o", "b.o"), spec=TWO_NAMES).verdicts == ["fail"]


def test_a_refusal_for_another_reason_still_fails(run):
    run("echo cannot do weak; exit 1", "--update")
    assert run("echo cannot do weak; exit 1").verdicts == ["xfail"]
    assert run("echo cannot do anything; exit 1").verdicts == ["fail"]


def test_a_known_finding_does_not_shield_later_links(run):
    run(swapping("a.o", output="first"), "--update", spec=TWO_LINKS)
    ran = run(swapping("a.o"), spec=TWO_LINKS)
    assert ran.verdicts == ["fail"]
    assert "app: " in ran.results[0]["findings"][-1]["message"]
    run(swapping("a.o"), "--update", spec=TWO_LINKS)
    assert run(swapping("a.o"), spec=TWO_LINKS).verdicts == ["xfail"]


def test_what_follows_from_a_known_finding_is_not_the_specs_fault(shop, run):
    spec = RESOLVES.partition("expect")[0] + (
        "link: {libx.so: -shared strong.o, app: main.o libx.so}\nrun: {exit: 22}\n"
    )
    shop.write({"hide": "{ local: *; };"})
    hiding = f"{SOUND} --version-script {shop / 'hide'}"
    assert run(hiding, "--update", spec=spec).status == 0
    assert run(hiding, spec=spec).verdicts == ["xfail"]


def test_an_error_is_never_hidden_nor_recorded(shop, run):
    run(swapping("strong.o"), "--update")
    before = (shop / "k.yaml").read_text()
    for options in ([], ["--update"]):
        ran = run(swapping("strong.o"), *options, spec=RESOLVES.replace("exit: 22", "exit: 5"))
        assert (ran.status, ran.verdicts) == (2, ["error"])
    assert (shop / "k.yaml").read_text() == before


def test_a_disagreement_of_our_own_outlasts_a_known_finding():
    finding = Finding("load.behaviour", "app exited with 11")
    result = Result("a", "ld", "x86_64", Verdict.FAIL, (finding,))
    entries = [Entry(Precedence.OWN, 0, "a", "why", (WRONG_EXIT,))]
    assert excuse(result, entries).verdict is Verdict.XFAIL
    assert (
        excuse(replace(result, reasons=(Reason(Code.DISAGREEMENT, "differs"),)), entries).verdict
        is Verdict.ERROR
    )
    partly = [Entry(Precedence.OWN, 0, "a", "why", (WRONG_EXIT, "got.slot: another"))]
    assert excuse(result, partly).verdict is Verdict.XPASS


def test_update_keeps_what_the_run_did_not_cover(shop, run):
    mine = f"command: {shop / 'my-ld'}, compiler: gcc"
    kept = [
        "# Ours.",
        f"  - {{reason: CPU, {mine}, arch: i386, cases: &both {{./specs/case: '{WRONG_EXIT}'}}}}",
        "  # About mold.",
        f"  - {{reason: Linker, linker: mold, versions: 2.40, cases: {{x: '{WRONG_EXIT}'}}}}",
        f"  - {{reason: Wide, linker: GNU ld, cases: {{./specs/*: '{WRONG_EXIT}'}}}}",
        f"  - {{reason: Case, {mine}, arch: x86_64, cases: {{./specs/other: '{WRONG_EXIT}'}}}}",
    ]
    gone = f"  - {{reason: Gone, {mine}, arch: x86_64, cases: *both}}"
    lines = [kept[0], "format: 1", "faults:", kept[1], gone, *kept[2:]]
    shop.write({"k.yaml": "\n".join(lines)})
    before = yaml.safe_load((shop / "k.yaml").read_text())["faults"]
    assert run(SOUND, "--update").status == 0
    text = (shop / "k.yaml").read_text()
    *others, added = yaml.safe_load(text)["faults"]
    assert others == [fault for fault in before if fault["reason"] != "Gone"]
    assert added["cases"] == {"./specs/case": []}
    assert all(part in text for part in ("# Ours.", "# About mold.", "2.40"))
    assert run(SOUND).verdicts == ["pass"]
    assert run_specs(shop, RESOLVES, "--known", shop / "k.yaml").verdicts == ["xpass"]


def test_update_keeps_the_reason_of_a_finding_that_stays(shop, run):
    fault = f"{{reason: Seen, linker: GNU ld, cases: {{./specs/case: '{WRONG_EXIT}'}}}}"
    shop.write({"k.yaml": f"format: 1\nfaults: [{fault}]"})
    assert run(swapping("strong.o")).verdicts == ["fail"]
    run(swapping("strong.o"), "--update")
    reasons = run(swapping("strong.o")).results[0]["reasons"]
    assert reasons == ["known: Not explained yet.", "known: Seen"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("format: 2\nnews: 1", "format 1, not 2"),
        ("format: 1\nfaults: [", "bad YAML"),
        ("format: 1\nfault: []", "did you mean `faults`"),
        (
            "format: 1\nfaults:\n- {reason: r, cases: {a: []}}",
            "k.yaml:3: faults.0: this fault names no linker",
        ),
        ("format: 1\nlinker: x\nfaults: [{cases: {a: []}}]", "`reason` is required"),
        ("format: 1\nlinker: x\nfaults: [{reason: r, versions: new, cases: {a: []}}]", "range"),
        (
            "format: 1\nlinker: x\nfaults: [{reason: r, cases: {a: 'got.slot: ...'}}]",
            "would excuse all",
        ),
        ("format: 1\nlinker: x\nfaults: [{reason: r, cases: {a: 'got.slut: x'}}]", "got.slot"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(shop, text, said):
    shop.write({"k.yaml": text})
    for options in ([], ["--update"]):
        done = invoke("run", "-k", "nothing", "--known", shop / "k.yaml", *options)
        assert (done.exit_code, said in done.output) == (2, True), done.output
    assert (shop / "k.yaml").read_text() == text


def test_bad_options_are_refused(shop):
    own = ["--known", shop / "k.yaml"]
    for options, said in [
        (["--update"], "needs --known"),
        ([*own, "--update", "--strict"], "--strict"),
        (own, "create it with --update"),
        ([*own, "--update", "--json", shop / "k.yaml"], "would be overwritten"),
        (["--known", matching.EXPECTATIONS / "mold.yaml", "--update"], "is shipped"),
    ]:
        done = invoke("run", "-k", "nothing", *options)
        assert (done.exit_code, said in done.output) == (2, True), done.output


def test_shipped_files_apply_to_shipped_specs_alone(shop, monkeypatch):
    case = "resolution/strong-after-weak"
    linker = script(shop, '[ "$1" = --version ] && echo "Acme ld 3.1" && exit; echo no; exit 1')
    refusal = "'link.sound-link-succeeds: ... refused... | it said: no'"
    (shop / "shipped").mkdir()
    monkeypatch.setattr(matching, "EXPECTATIONS", shop / "shipped")

    def status(path, scope="versions: '>=3, <3.2'"):
        fault = f"{{reason: r, {scope}, cases: {{'*/strong-after-weak': {refusal}}}}}"
        shop.write({"shipped/acme.yaml": f"format: 1\nlinker: acme ld\nfaults: [{fault}]"})
        return invoke("run", path, "-k", "strong-after-weak", "--linker", linker, "-j1").exit_code

    shipped, copy = SPECS / f"{case}.yaml", shop / f"specs/{case}.yaml"
    assert (status(SPECS), status(shipped.parent), status(shipped)) == (0, 0, 0)
    for scope in ("versions: '>3.1'", "arch: aarch64", "compiler: clang", "linker: mold"):
        assert status(shipped, scope) == 1
    copy.parent.mkdir(parents=True)
    shutil.copy(shipped, copy)
    assert status(shop / "specs") == 1
    shutil.copy(SPECS / "rules.yaml", shop / "specs")
    assert status(shop / "specs") == 0  # A checkout, beside an installed linkspec.
    copy.write_text(RESOLVES)
    assert status(shop / "specs") == 1


@pytest.mark.parametrize(
    ("version", "body", "verdict", "is_fixed"),
    [
        ("2.9", "echo no; exit 1", "fail", False),
        ("3.1.4", "echo no; exit 1", "xfail", False),
        ("3.1.4", SOUND, "xpass", False),
        ("4.0", "echo no; exit 1", "xfail", False),
        ("4.0", SOUND, "pass", True),
        ("4.0", "echo something new; exit 1", "fail", False),
        ("5.2", "echo no; exit 1", "fail", False),
        ("6.0", "echo no; exit 1", "fail", False),
        ("6.0", SOUND, "pass", False),
    ],
)
def test_a_fault_applies_to_later_versions_until_one_is_known_to_lack_it(
    shop, run, version, body, verdict, is_fixed
):
    refusal = "'link.sound-link-succeeds: ... refused... | it said: no'"
    faults = f"faults: [{{reason: It refuses., versions: 3.1, cases: {{./specs/case: {refusal}}}}}]"
    shop.write({"k.yaml": f"format: 1\nlinker: Acme\ntried: [3.1, 5]\n{faults}"})
    linker = f'[ "$1" = --version ] && echo "Acme {version}" && exit; {body}'
    ran = run(linker)
    assert (ran.verdicts, ran.status) == ([verdict], int(verdict in ("fail", "xpass")))
    assert bool(re.search("FIXED case .* It refuses", ran.text)) == is_fixed
    if (version, verdict) == ("4.0", "xfail"):
        shop.write({"k.yaml": f"format: 1\nlinker: Acme\n{faults}"})
        assert run(linker).verdicts == ["fail"]


def test_every_shipped_file_says_which_versions_were_tried():
    assert all(source.known.tried for source in matching.load_sources(None))


def test_other_formats_are_no_skips_of_an_elf_linker():
    cases = [next((SPECS / folder).glob("*.yaml")) for folder in ("macho", "pe")]
    done = invoke("run", SPECS / "common/after-weak.yaml", *cases, "--linker", "ld", "-j1")
    assert re.search(r"1 passed, 0 failed, \d+ for other formats", done.output), done.output
    assert (done.exit_code, "SKIP" in done.output) == (0, False)


@pytest.mark.needs("ld.mold")
def test_mold_is_green_and_strict_shows_the_truth():
    arguments = ["run", SPECS / "common/after-weak.yaml", "--linker", "mold"]
    assert invoke(*arguments).exit_code == 0
    assert invoke(*arguments, "--strict").exit_code == 1


@pytest.mark.parametrize(
    ("line", "name", "version"),
    [
        ("GNU ld (GNU Binutils for Debian) 2.40", "GNU ld", (2, 40)),
        ("GNU ld version 2.41-37.fc40", "GNU ld", (2, 41)),
        ("GNU gold (GNU Binutils for Debian 2.40) 1.16", "GNU gold", (1, 16)),
        ("Debian LLD 14.0.6 (compatible with GNU linkers)", "LLD", (14, 0, 6)),
        ("mold 1.10.1 (compatible with GNU ld)", "mold", (1, 10, 1)),
        ("mold (compatible with GNU ld)", "mold", ()),
    ],
)
def test_what_linkers_say_of_themselves(line, name, version):
    said, number = name_and_version(line)
    assert [n for n in ("GNU ld", "GNU gold", "LLD", "mold") if is_called(said, n)] == [name]
    assert number == version


def test_ranges():
    assert all(in_range((2, 40, 1), text) for text in ("2", "2.40", "<=2.40", ">2.9, <3", "!=1"))
    assert not any(in_range((2, 40, 1), text) for text in ("2.4", ">2.40", "<2.40", ">=1, <2"))
    assert not in_range((), ">=0")


def test_a_line_drops_addresses_and_keeps_sites():
    def line(message, *details):
        return signature(Finding("got.slot", message, details))

    assert line("a.o:.text+0x6  is at 0x401000") == line("a.o:.text+0x6 is at 0x20")
    assert not matches(line("a.o:.text+0x6"), line("a.o:.text+0x7"))
    assert not matches("got.slot: a...", line("a", "and 1 more like it"))
    assert not matches(line("a", "and 1 more like it"), line("a", "and 2 more like it"))


def test_each_pattern_excuses_one_finding():
    assert len(match_one_to_one(["r: a..."], ["r: a1", "r: a2"])) == 1
    assert match_one_to_one(["r: a...", "r: a1"], ["r: a1", "r: a2"]) == {0: 1, 1: 0}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("later", ['exec ld "$@" -z execstack -e main', SOUND])
def test_update_keeps_every_comment(shop, run, later, encoding):
    """The case gains a finding, or loses its only one, and with it the whole entry."""
    run('exec ld "$@" -z execstack', "--update")
    text = (shop / "k.yaml").read_text().replace("Not explained yet.", "'bug #7'")
    lines = [f"{line}  # end {n}\n# after {n}\n" for n, line in enumerate(text.splitlines())]
    (shop / "k.yaml").write_text("# same\n" + "".join(lines) + "# same\n", encoding=encoding)
    assert run(later, "--update").status == 0
    now = (shop / "k.yaml").read_text()
    for number in range(len(lines)):
        assert (now.count(f"# end {number}\n"), now.count(f"# after {number}\n")) == (1, 1), now
    assert (now.count("# same"), now.count("#7")) == (2, int(later != SOUND))
    if later != SOUND:
        assert re.search(r"structure.stack.* # end", now)
    assert run(later).status == 0


def test_a_known_failure_that_is_merely_not_blamed_has_not_gone(shop, run):
    spec = RESOLVES + "link: {app: --traditional-format main.o weak.o strong.o}\n"
    spec = spec.replace("expect: {app: {resolves: {level: strong.o}}}\nrun: {exit: 22}\n", "")
    assert run('exec ld "$@" -e main', "--update", spec=spec).verdicts == ["xfail"]
    before, old = (shop / "k.yaml").read_text(), (shop / "report.json").rename(shop / "old.json")
    only_with_option = 'case "$*" in *traditional*) set -- "$@" -e main;; esac; exec ld "$@"'
    assert run(only_with_option, "--update", spec=spec).verdicts == ["partial"]
    assert (shop / "k.yaml").read_text() == before
    assert "0 mended, 1 changed" in invoke("diff", old, shop / "report.json").output


@pytest.mark.parametrize("words", [["run"], ["audit", "true"]])
def test_a_missing_file_says_how_to_create_it(shop, words):
    done = invoke(words[0], "--known", shop / "known.yaml", *words[1:])
    assert (done.exit_code, "create it with --update" in done.output) == (2, True)
