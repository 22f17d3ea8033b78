"""Scoring, seeds, resuming, and what happens when a run does not go to plan."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest

from bench import LINKSPEC, invoke
from grading import HEAD, RUBRIC, SPECS, grade, write_rubric
from linkspec.grade import scheduler
from linkspec.grade.folder import open_grades_folder
from linkspec.grade.grading_run import GradingRun
from linkspec.grade.rubric import load_rubric
from stand_ins import SOURCE, build_stand_in, write_script


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("linkers")
    for quirk in ("PLAIN", "FIRST_WINS", "NO_PLT32", "NO_SYMBOL_TABLE"):
        build_stand_in(folder, quirk)
    return folder


@pytest.fixture
def attempts(shop, monkeypatch):
    """How many cases have been tried, by any worker."""
    real, log = scheduler.try_case, shop / "attempts"
    log.touch()

    def counted(*arguments):
        with log.open("a") as file:
            file.write("x")
        return real(*arguments)

    monkeypatch.setattr(scheduler, "try_case", counted)
    return lambda: len(log.read_text())


def interrupt(*_):
    raise KeyboardInterrupt


def statuses(graded, name):
    return [case["status"] for case in graded.cases(name).values()]


def test_points_prerequisites_and_twins(shop, made):
    write_rubric(shop)
    names = write_script(shop / "names", 'grep -aoh "level_[0-9a-f]*" *.o; exit 1')
    graded = grade(shop, made / "PLAIN", made / "FIRST_WINS", made / "NO_PLT32", names)
    assert graded.scores == {"PLAIN": 15, "FIRST_WINS": 5, "NO_PLT32": 0, "names": 0}
    assert statuses(graded, "FIRST_WINS") == ["pass", "fail", "pass", "fail"]
    assert graded.cases("NO_PLT32")["names/strong"]["reason"] == "blocked by basics/call"
    assert "this link counts only if" in graded.cases("names")["names/twice"]["reason"]
    assert "a linker for another format" in graded.submissions["names"]["problem"]
    assert list(graded.rows[1].items())[:3] == [
        ("submission", "FIRST_WINS"),
        ("score", "5"),
        ("max_score", "15"),
    ]
    assert graded.status == 1


def test_a_case_that_works_earns_its_points_though_its_prerequisite_fails(shop, made):
    cases = "[strong.yaml, {spec: call.yaml, needs: strong}]"
    write_rubric(shop, HEAD + f"stages: {{only: {{cases: {cases}}}}}")
    assert statuses(grade(shop, made / "FIRST_WINS"), "FIRST_WINS") == ["fail", "pass"]


def test_tables_count_only_where_a_rubric_says_so(shop, made):
    stated = SPECS["call.yaml"] + "expect: {app: {symbols: {level: {bind: global}}}}"
    cases = "[one.yaml, {spec: two.yaml, enforce: table.*}]"
    write_rubric(shop, HEAD + f"stages: {{only: {{cases: {cases}}}}}", one=stated, two=stated)
    graded = grade(shop, made / "NO_SYMBOL_TABLE", made / "PLAIN")
    assert graded.scores == {"NO_SYMBOL_TABLE": 1, "PLAIN": 2}
    assert graded.cases("NO_SYMBOL_TABLE")["only/two"]["findings"][0]["rule"] == "table.symbols"


def test_the_table_that_is_missing_names_the_rule_whatever_the_fact_is_called(shop):
    stated = SPECS["call.yaml"] + "link: {a.symbols.x: main.o a.o}\n"
    stated += "expect: {a.symbols.x: {sections: {.text: present}}}"
    cases = "[{spec: one.yaml, enforce: table.*}]"
    write_rubric(shop, HEAD + f"stages: {{only: {{cases: {cases}}}}}", one=stated)
    graded = grade(shop, build_stand_in(shop.folder, "NO_SECTION_HEADERS"))
    findings = graded.cases("NO_SECTION_HEADERS")["only/one"]["findings"]
    assert [finding["rule"] for finding in findings] == ["table.sections"]


def test_a_student_needs_no_folder_and_sees_the_wrong_byte(shop, made):
    done = invoke("grade", write_rubric(shop), made / "FIRST_WINS", "-k", "strong")
    assert "FAIL names/strong   Strong wins" in done.output
    assert "rule resolution.strong-beats-weak" in done.output
    assert "FIRST_WINS: 0 of 2" in done.output
    seed = done.output.split("The seed was ")[1].strip()
    again = invoke("grade", shop / "lab.yaml", made / "FIRST_WINS", "-k", "strong", "--seed", seed)
    assert again.output == done.output


def test_what_students_hand_in(shop):
    write_rubric(shop)
    python = (SOURCE / "scripted_linker.py").read_text()
    files = {
        "wrapped/linker": '#!/bin/sh\nexec "$(dirname "$0")/bin/real" "$@"',
        "wrapped/bin/real": python,
        "headed/mine.py": python,
        "headed/main.py": "",
        "modules/main.py": python.partition("\n")[2],
        "modules/elf.py": "",
        "lonely": '#!/bin/sh\nexec "$(dirname "$0")/real" "$@"',
        "empty": "",
        "linker.c": "int main;",
        "upload.zip": "PK",
    }
    for name, text in files.items():
        (shop / name).parent.mkdir(parents=True, exist_ok=True)
        (shop / name).write_text(text)
    graded = grade(shop, *(shop / name.partition("/")[0] for name in files), "-k", "call")
    assert {name: (s["score"], s["problem"][:44]) for name, s in graded.submissions.items()} == {
        **dict.fromkeys(("wrapped", "headed", "modules"), (1, "")),
        "lonely": (0, "it needs a program, a library or a module th"),
        "empty": (0, "its file empty is empty"),
        "linker.c": (0, "its file linker.c is neither an ELF executab"),
        "upload.zip": (None, "it is an archive, which must be unpacked fir"),
    }


def test_a_module_that_is_installed_later_mends_the_mark(shop):
    (offered := shop / "offered").mkdir()
    write_rubric(shop, RUBRIC + f"helpers: [{offered}]")
    python = (SOURCE / "scripted_linker.py").read_text()
    shop.write({"a.py": f"import sys; sys.path.append('{offered}'); import elfparts\n{python}"})
    graded = grade(shop, shop / "a.py", "-k", "call")
    assert (graded.scores, "No module named 'elfparts'" in graded.text) == ({"a.py": None}, True)
    (offered / "elfparts.py").touch()
    assert grade(shop, shop / "a.py", "-k", "call").scores == {"a.py": 1}


def test_an_abort_may_be_a_refusal_behind_a_wrapper_too(shop):
    wrapper = write_script(shop / "wrapper/linker", '"$(dirname "$0")/real" "$@"; exit').parent
    real = build_stand_in(wrapper, "ERRORS_ABORT", name="real")
    for adapter, score in (("", 1), ("adapter: {abort_is_refusal: true}", 5)):
        write_rubric(shop, RUBRIC + adapter)
        graded = grade(shop, wrapper, shutil.copy(real, shop.folder), "-k", "twice")
        assert graded.scores == {"wrapper": score, "real": score}


@pytest.mark.needs("make")
def test_a_source_folder_is_built_and_a_broken_one_says_why(shop, made):
    write_rubric(shop)
    for name, recipe in {"a": "cat part > linker", "b": "echo no such header >&2; false"}.items():
        (folder := shop / name / "upload" / "inner").mkdir(parents=True)
        shutil.copyfile(made / "PLAIN", folder / "part")
        (folder / "Makefile").write_text(f"linker:\n\t{recipe}\n")
    graded = grade(shop, shop / "a/upload", shop / "b/upload")
    assert graded.scores == {"a/upload": 15, "b/upload": 0}
    assert "no such header" in graded.submissions["b/upload"]["build_log"]


def test_a_build_tool_that_the_machine_lacks_is_no_zero(shop):
    tool = next(name for name in ("zig", "ocamlfind", "ghc") if not shutil.which(name))
    write_rubric(shop, RUBRIC + f"build: {{command: {tool} build}}")
    (shop / "sources").mkdir()
    graded = grade(shop, shop / "sources", "-k", "call")
    assert graded.scores == {"sources": None}
    assert f"its build needs {tool}, which is not installed" in graded.text


def test_a_given_library_is_not_the_students_to_make(shop):
    refuses = 'case "$*" in *-shared*) exit 1;; esac; exec ld "$@"'
    arguments = ("-k", "imports/call", "-k", "libraries/export", "--confinement", "none")
    graded = grade(shop, write_script(shop / "half", refuses), *arguments, rubric="dynamic")
    assert statuses(graded, "half") == ["pass", "fail"]
    gap = "run any linker"
    assert gap in (graded.out / "index.html").read_text()
    assert gap not in (graded.out / "students/half.html").read_text()


def test_nothing_is_tried_twice_and_nothing_is_stale(shop, made, attempts):
    write_rubric(shop)
    linker = shutil.copy(made / "PLAIN", shop / "linker")
    other = made / "FIRST_WINS"

    def run(*options):
        before, graded = attempts(), grade(shop, linker, other, *options)
        seeds = [submission["seed"] for submission in graded.submissions.values()]
        return attempts() - before, list(graded.scores.values()), seeds

    tried, scores, (seed, same) = run()
    assert (tried, scores, len(seed), same) == (8, [15, 5], 32, seed)
    assert run() == (0, [15, 5], [seed, seed])

    write_rubric(shop, RUBRIC.replace("points: 8", "points: 9"))
    assert run() == (0, [16, 5], [seed, seed])
    write_rubric(shop, strong=SPECS["call.yaml"])
    assert run() == (2, [15, 7], [seed, seed])
    write_rubric(shop, RUBRIC + "adapter: {output: a.out}")
    assert run() == (8, [0, 0], [seed, seed])

    write_rubric(shop)
    shutil.copy(other, linker)
    tried, scores, (fresh, kept) = run()
    assert (tried, scores, kept) == (4, [5, 5], seed)
    assert fresh != seed, "its author has seen the old inputs"
    assert run("--seed", "x") == (8, [5, 5], ["x", "x"])


def test_the_same_seed_gives_the_same_report(shop, made):
    write_rubric(shop)

    def findings(seed):
        shutil.rmtree(shop / "out", ignore_errors=True)
        return grade(shop, made / "FIRST_WINS", "--seed", seed).cases("FIRST_WINS")

    assert findings("1") == findings("1") != findings("2")


def test_a_linker_that_only_hangs_is_given_up(shop, attempts, monkeypatch):
    cases = {f"case{number}": SPECS["call.yaml"] for number in range(9)}
    listed = ", ".join(f"{name}.yaml" for name in cases)
    text = HEAD + f"limits: {{seconds: 0.2}}\nstages: {{only: {{cases: [{listed}]}}}}"
    write_rubric(shop, text, **cases)
    hangs = write_script(shop / "hangs", "sleep 600")
    for _ in range(2):
        graded = grade(shop, hangs)
        monkeypatch.setattr(scheduler.Scheduler, "run", interrupt)
        assert (graded.scores, attempts()) == ({"hangs": 0}, scheduler.SAMPLE_SIZE)
        assert statuses(graded, "hangs").count("not-run") == 9 - scheduler.SAMPLE_SIZE


def test_a_stall_is_not_yet_a_hang(shop):
    write_rubric(shop, RUBRIC + "limits: {seconds: 2}")
    stalls = f'mkdir {shop / "stalled"} 2> /dev/null && sleep 600; exec ld "$@"'
    graded = grade(shop, write_script(shop / "slow", stalls), "--confinement", "none")
    assert graded.scores == {"slow": 15}


def test_a_fault_of_ours_is_no_zero_and_is_not_remembered(shop, made, monkeypatch):
    write_rubric(shop)
    real = scheduler.try_case

    def dies_on_the_twin(rubric, program, exercise, scratch):
        if exercise.spec.title == "A call":
            os.kill(os.getpid(), signal.SIGKILL)
        return real(rubric, program, exercise, scratch)

    with monkeypatch.context() as patch:
        patch.setattr(scheduler, "try_case", dies_on_the_twin)
        graded = grade(shop, made / "PLAIN")
    assert statuses(graded, "PLAIN") == ["ungraded", "pass", "ungraded", "pass"]
    row = graded.rows[0]
    assert (graded.status, row["score"], row["earned"], row["ungraded"]) == (2, "", "10", "5")
    *_, apology, line = (graded.out / "autolab/PLAIN.txt").read_text().splitlines()
    assert apology.startswith("Some cases were not graded")
    assert json.loads(line) == {"scores": {"basics": 0, "names": 2, "extras": 8}}
    assert '"gradable": false' in (graded.out / "prairielearn/PLAIN/results.json").read_text()
    assert grade(shop, made / "PLAIN").scores == {"PLAIN": 15}


def test_a_deadline_still_writes_results(shop):
    write_rubric(shop, RUBRIC + "limits: {seconds: 600}")
    graded = grade(shop, write_script(shop / "hangs", "sleep 600"), "--deadline", "1")
    assert (graded.status, graded.scores) == (2, {"hangs": None})
    assert "the deadline passed" in graded.text
    results = json.loads((graded.out / "gradescope/hangs/results.json").read_text())
    assert (results["score"], "were not graded" in results["output"]) == (0, True)
    assert not any("score" in test for test in results["tests"])


@pytest.mark.parametrize("step", [(GradingRun, "qualify"), (scheduler.Scheduler, "run")])
def test_a_run_that_stops_early_takes_no_mark_away(shop, made, monkeypatch, step):
    write_rubric(shop)
    shop.write({"empty": ""})
    linkers = (made / "FIRST_WINS", shop / "empty", write_script(shop / "lacks", "exec nothing"))

    def reports():
        return {path: path.read_bytes() for path in (shop / "out").glob("[!.]*/**/*.*")}

    scores, before = grade(shop, *linkers).scores, reports()
    monkeypatch.setattr(*step, interrupt)
    assert grade(shop, *linkers).scores == scores == {"FIRST_WINS": 5, "empty": 0, "lacks": 0}
    assert reports() == before != {}


def test_a_deadline_within_qualifying_writes_results_only_where_there_are_none(shop, made):
    write_rubric(shop)
    assert grade(shop, made / "PLAIN", "--deadline", "0.01").scores == {"PLAIN": None}
    grade(shop, made / "PLAIN")
    graded = grade(shop, made / "PLAIN", "--deadline", "0.01")
    assert (graded.status, graded.scores) == (2, {"PLAIN": 15})
    assert "still the last run's" in graded.text


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_goes_on(shop, attempts, ending):
    rubric = write_rubric(shop, RUBRIC + "limits: {seconds: 600}")
    go, waiting = shop / "go", shop / "waiting"
    waits = f"touch {waiting}; until [ -e {go} ]; do sleep 0.05; done"
    linker = write_script(shop / "slow", f'[ -e unseen.o ] && {{ {waits}; }}; exec ld "$@"')
    options = ["--confinement", "none"]
    command = [*LINKSPEC, "grade", rubric, linker, "--out", shop / "out", "-j1", *options]
    env = {**os.environ, "TMPDIR": str(shop.folder)}
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as run:
        while not waiting.exists() and run.poll() is None:
            time.sleep(0.05)
        assert "another run is writing" in grade(shop, linker, *options).text
        run.send_signal(ending)
        run.wait()
        go.touch()
    assert (shop / "out/grades.csv").exists() == (ending == signal.SIGINT)
    assert (grade(shop, linker, *options).scores, attempts()) == ({"slow": 15}, 1)


def test_a_damaged_journal_costs_only_a_second_try(shop, made):
    write_rubric(shop)
    grade(shop, made / "PLAIN")
    with open_grades_folder(shop / "out") as folder:
        journal = folder.progress / "PLAIN.jsonl"
        journal.write_bytes(journal.read_bytes()[:-9])
        (folder.progress / "published.json").write_text("[")
    assert grade(shop, made / "PLAIN").scores == {"PLAIN": 15}


def test_choosing_a_refusal_brings_its_twin(shop):
    chosen = load_rubric(str(write_rubric(shop))).only(["twice"])
    assert [entry.id for entry in chosen.entries] == ["basics/call", "names/twice"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["nothing"], "the shipped rubrics are"),
        (["static", "no-such-file"], "there is no submission no-such-file"),
        (["static", "-k", "no-such-case"], "no case of static"),
        (["static", "--out", "x"], "no submission was given"),
    ],
)
def test_bad_input_is_refused(arguments, complaint):
    done = invoke("grade", *arguments)
    assert (done.exit_code, complaint in done.output) == (2, True)


def test_a_class_folder_is_not_graded_as_its_only_program(shop, made):
    write_rubric(shop)
    write_script(shop / "subs/ann/link.sh", "exit 1")
    shutil.copy(made / "PLAIN", shop / "subs/bob")
    graded = grade(shop, shop / "subs")
    assert (graded.status, graded.out.exists()) == (2, False)
    assert "several submissions: bob, ann/. Did you mean " in graded.text
    assert "subs/*?" in graded.text
    graded = grade(shop, shop / "subs", made / "PLAIN", "-k", "basics")
    assert (graded.status, statuses(graded, "subs")) == (2, ["ungraded"])


def test_a_program_beside_its_own_folders_is_graded_and_named(shop):
    write_rubric(shop)
    for name in ("tests/linker", "relocs/apply.py"):
        write_script(shop / "cy" / name, "exit 1")
    shop.write({"cy/mine.py": "print(relocs)"})
    for _ in range(2):  # The second run recalls the first.
        graded = grade(shop, shop / "cy", "-k", "basics")
        assert (graded.status, "'mine.py' was run" in graded.text) == (1, True)
        assert graded.submissions["cy"]["guessed_program"] == "mine.py"
    assert "cy: 0 of 1   NameError: name 'relocs' is not defined." in graded.text


def test_a_forgotten_rubric_is_asked_for(shop):
    program = write_script(shop / "subs/ann/linker", "exit 1")
    for first in (program, program.parent):
        graded = grade(shop, program, rubric=first)
        assert (graded.status, "Give the rubric before the submissions" in graded.text) == (2, True)
