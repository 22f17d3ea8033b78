import json
from pathlib import Path

import pytest

from bench import DUPLICATE, RESOLVES, invoke, run_specs, script, without
from linkspec.report.files import as_json
from linkspec.report.stored import read_report
from linkspec.shipped import SPECS

STORED = Path(__file__).parents[1] / "stored/0.1.0/reports/two-linkers.json"


def result(text, case="a", linker="ld", **more):
    """`fail x y` has the findings x and y."""
    verdict, *messages = text.split()
    findings = [{"rule": "some.rule", "message": message} for message in messages]
    keys = {"id": case, "linker": linker, "arch": "x86_64", "verdict": verdict}
    return keys | {"findings": findings} | more


def diff(shop, old, new, *options):
    for name, report in (("old.json", old), ("new.json", new)):
        data = report if isinstance(report, dict) else {"format": 1, "results": report}
        shop.write({name: json.dumps(data)})
    return invoke("diff", shop / "old.json", shop / "new.json", *options)


@pytest.mark.parametrize(
    ("old", "new", "turn"),
    [
        ("pass", "pass", None),
        ("fail x", "fail x", None),
        ("fail at:0x10", "fail at:0x20", None),
        ("skip", "skip", None),
        ("pass", "fail x", "BROKEN"),
        ("pass", "xfail x", "BROKEN"),
        ("pass", "skip", "BROKEN"),
        ("pass", "error", "BROKEN"),
        ("pass", None, "BROKEN"),
        ("fail x", None, "BROKEN"),
        ("fail x", "skip", "BROKEN"),
        ("fail x", "fail x y", "BROKEN"),
        ("fail x", "fail x x", "BROKEN"),
        ("xfail x", "fail y", "BROKEN"),
        ("xpass", "xfail x", "BROKEN"),
        ("skip", "fail x", "BROKEN"),
        ("skip", "error", "BROKEN"),
        (None, "fail x", "BROKEN"),
        ("fail x", "pass", "MENDED"),
        ("xfail x", "xpass", "MENDED"),
        ("xfail x y", "xpass y", "MENDED"),
        ("skip", "pass", "MENDED"),
        ("error x", "pass", "MENDED"),
        ("fail x", "xfail x", "CHANGED"),
        ("xpass", "pass", "CHANGED"),
        (None, "pass", "CHANGED"),
        ("skip", None, "CHANGED"),
    ],
)
def test_each_turn(shop, old, new, turn):
    reports = ([result("pass", "b"), *([result(t)] if t else [])] for t in (old, new))
    done = diff(shop, *reports)
    assert done.exit_code == (turn == "BROKEN")
    turns = [line.split()[0] for line in done.output.splitlines() if " a   " in line]
    assert turns == [turn] * bool(turn)


def test_a_moved_or_lost_answer_is_broken_and_one_not_asked_for_is_not(shop):
    def report(**dialect):
        return {"format": 1, "results": [result("pass")], "linkers": {"ld": {"dialect": dialect}}}

    assert diff(shop, report(ctors="a"), report(ctors="b")).exit_code == 1
    assert diff(shop, report(ctors="a"), report(ctors="unknown")).exit_code == 1
    assert diff(shop, report(ctors="unknown"), report(ctors="a")).exit_code == 0
    assert diff(shop, report(ctors="a"), report()).exit_code == 0


def test_which_linker_is_compared_with_which(shop):
    def report(versions=(), **verdicts):
        linkers = {name: {"version": v} for name, v in zip(verdicts, versions, strict=False)}
        results = [result(text, linker=name) for name, text in verdicts.items()]
        return {"format": 1, "results": results, "linkers": linkers}

    old = report(["LLD 14", "mold 1"], p="pass", q="fail x")
    assert diff(shop, old, report(q="fail x", p="pass")).exit_code == 0
    assert diff(shop, old, report(q="fail x", r="pass")).exit_code == 0
    assert diff(shop, old, report(["mold 2", "My LLD 22"], r="fail x", s="pass")).exit_code == 0
    assert "absent" in diff(shop, old, report(p="pass")).output
    unclear = diff(shop, old, report(r="pass", s="pass"))
    assert (unclear.exit_code, "--old-linker" in unclear.output) == (2, True)
    assert diff(shop, old, old, "--old-linker", "p", "--new-linker", "q").exit_code == 1
    assert diff(shop, old, old, "--old-linker", "z").exit_code == 2


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "no `format`"),
        ('{"format": 2, "results": []}', "has format 2"),
        ('{"format": 1}', "results"),
        ('{"format": 1, "results": []}', "nothing was judged"),
        ('{"format": 1, "results": [3]}', "results.0"),
        (json.dumps({"format": 1, "results": [result("fine")]}), "results.0.verdict"),
        (json.dumps({"format": 1, "results": [result("pass")] * 2}), "two results"),
        (json.dumps({"format": 1, "results": [result("pass", arch="i386")]}), "different CPUs"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_reports(shop, text, said):
    shop.write({"good": json.dumps({"format": 1, "results": [result("pass")]}), "bad": text})
    done = invoke("diff", shop / "good", shop / "bad")
    assert (done.exit_code, said in done.output) == (2, True), done.output


@pytest.mark.needs("ld.lld")
def test_real_linkers_with_different_names_and_dialects(shop):
    for linker in ("ld.bfd", "ld.lld"):
        spec = SPECS / "dialect/archive-search.yaml"
        assert invoke("run", spec, "--linker", linker, "--json", shop / linker).exit_code == 0
    done = invoke("diff", shop / "ld.bfd", shop / "ld.lld")
    assert done.exit_code == 1
    assert "BROKEN dialect archive-search   earlier -> all" in done.output


def test_audit_reports(shop, monkeypatch):
    monkeypatch.chdir(shop.folder)
    shop.compile({"main.c": "int main(void) { return 0; }", "x.c": "int x = 1234567;"})
    for report, linker in (("old", "ld"), ("new", script(shop, "exit 1"))):
        link = ["ld", "-o", "app", "start.o", "main.o", "x.o"]
        invoke("audit", "--linker", linker, "--json", report, "--", *link)
    assert "BROKEN app   pass -> fail" in invoke("diff", "old", "new").output
    assert invoke("diff", "new", "old").exit_code == 0
    assert invoke("merge", "new", "--html", "page.html").exit_code == 1


def test_a_stored_report_of_format_1_opens(shop):
    """Never make this file anew: it stands for the reports that users have kept."""
    report = read_report(STORED)
    assert [r.verdict for r in report.results_of("ld.mold")] == ["xfail", "pass"]
    assert report.results[0].checked == 3
    assert report.linker("ld.mold").marks == ("mold 1.10.1 (compatible with GNU ld)",)
    assert report.results[-1].pictures.got.slots
    assert invoke("diff", STORED, STORED).exit_code == 0
    assert invoke("merge", STORED, "--html", shop / "p", "--junit", shop / "j").exit_code == 0
    shop.write({"again.json": as_json(report)})
    assert read_report(shop / "again.json") == report


def test_unknown_keys_and_rules_of_a_later_release_do_no_harm(shop):
    report = {
        "format": 1,
        "mood": "good",
        "results": [result("fail \udcff", colour="red"), result("skip", "b")],
    }
    assert diff(shop, report, report).exit_code == 0
    assert invoke("merge", shop / "new.json", "--html", shop / "p").exit_code == 1


def test_shards_add_up_to_the_whole_run(shop):
    specs = {"a.yaml": RESOLVES, "b.yaml": DUPLICATE, "c.yaml": DUPLICATE}
    linker = ["--linker", script(shop, without("strong.o"))]

    def run(name, *options):
        ran = run_specs(shop, specs, *linker, *options)
        return ran, (shop / "report.json").rename(shop / name)

    (whole, whole_path), (_, one), (second, two) = (
        run("whole"),
        run("one", "--shard", "1/2"),
        run("two", "--shard", "2/2"),
    )
    assert [r["id"] for r in second.results] == ["b"]
    assert invoke("merge", two, one, "--json", shop / "merged").exit_code == whole.status == 1
    assert (shop / "merged").read_text() == whole_path.read_text()

    _, other_cases = run("other-cases", "--shard", "2/2", "-k", "b", "-k", "c")
    _, other_seed = run("other-seed", "--shard", "2/2", "--seed", "x")
    script(shop, 'exec ld "$@"')
    _, other_linker = run("other-linker", "--shard", "2/2")
    for reports, said in [
        ([two], "shard 1/2 is missing"),
        ([one, two, two], "2 results for b"),
        ([one, other_cases], "is missing"),
        ([one, other_seed], "the seed"),
        ([one, other_linker], "the files of"),
    ]:
        done = invoke("merge", *reports)
        assert (done.exit_code, said in done.output) == (2, True), done.output


@pytest.mark.parametrize("text", ["0/2", "3/2", "1", "1/0", "a/b"])
def test_bad_shards(text):
    done = invoke("run", "--shard", text)
    assert (done.exit_code, "I/N" in done.output) == (2, True)


def test_different_coverage_is_said_first(shop):
    both = [result("pass"), result("pass", "b")]
    opening = "The reports cover different cases: 1 in both, 1 only in the old one, and 0 only"
    assert diff(shop, both, both[:1]).output.startswith(opening)
    assert "cover" not in diff(shop, both, both).output
