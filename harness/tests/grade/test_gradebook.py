"""Marks are never lost or frozen, however the runs into one folder differ."""

import csv
import json
import os
import shutil

import pytest

from grading import HEAD, RUBRIC, SPECS, grade, write_rubric
from stand_ins import build_stand_in, write_script


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("linkers")
    return {quirk: build_stand_in(folder, quirk) for quirk in ("PLAIN", "FIRST_WINS")}


@pytest.fixture
def hand_in(shop, made):
    write_rubric(shop)

    def copy(name, quirk):
        (shop / name).parent.mkdir(parents=True, exist_ok=True)
        return shutil.copy(made[quirk], shop / name)

    return copy


def files_of(graded, name):
    paths = (path for path in graded.out.glob("[!.]*/**/*") if path.is_file())
    return {path: path.read_bytes() for path in paths if name in str(path.relative_to(graded.out))}


def changes(graded):
    with (graded.out / "changes.csv").open(newline="") as file:
        return [tuple(row.values())[1:] for row in csv.DictReader(file)]


def test_a_narrower_run_keeps_every_other_mark(shop, hand_in):
    alice, bob = hand_in("alice", "PLAIN"), hand_in("bob", "FIRST_WINS")
    whole = grade(shop, alice, bob)
    rows, pages = whole.rows, files_of(whole, "")
    narrow = grade(shop, bob, "-k", "call")
    assert (narrow.status, narrow.rows, files_of(narrow, "")) == (0, rows, pages)
    assert "FAIL" not in narrow.text
    assert not (narrow.out / "changes.csv").exists()


def test_a_regrade_shows_old_and_new_and_names_what_it_left_out(shop, hand_in):
    alice, bob = hand_in("alice", "PLAIN"), hand_in("bob", "FIRST_WINS")
    first = grade(shop, alice, bob)
    old_seed, pages = first.submissions["bob"]["seed"], files_of(first, "alice")
    hand_in("bob", "PLAIN")
    graded = grade(shop, bob, "-k", "strong")
    assert (graded.scores, files_of(graded, "alice")) == ({"alice": 15, "bob": 7}, pages)
    assert "bob: 7 of 15 (was 5 of 15)" in graded.text
    assert "names/strong: was 0, now 2" in graded.text
    assert "3 cases not tried again; those marks are from before" in graded.text
    assert graded.cases("bob")["extras/secret"]["kept_from_seed"] == old_seed

    graded = grade(shop, bob)
    assert {case["kept_from_seed"] for case in graded.cases("bob").values()} == {None}
    assert changes(graded) == [
        ("bob", "(total)", "5 of 15", "7 of 15"),
        ("bob", "names/strong", "0", "2"),
        ("bob", "(total)", "7 of 15", "15 of 15"),
        ("bob", "extras/secret", "0", "8"),
    ]


def test_a_mark_that_was_open_for_a_while_is_compared_with_the_last_final_one(shop, hand_in):
    (bob := shop / "bob").mkdir()
    hand_in("bob/one", "FIRST_WINS")
    grade(shop, bob)
    hand_in("bob/two", "PLAIN")
    graded = grade(shop, bob)
    assert (graded.status, graded.scores) == (2, {"bob": None})
    assert "it has 2 programs (one, two)" in graded.submissions["bob"]["problem"]
    (bob / "one").unlink()
    assert "bob: 15 of 15 (was 5 of 15)" in grade(shop, bob).text


def test_a_case_that_leaves_the_rubric_leaves_a_record(shop, hand_in):
    grade(shop, alice := hand_in("alice", "PLAIN"))
    write_rubric(shop, RUBRIC + "without: extras")
    assert changes(grade(shop, alice))[1] == ("alice", "extras/secret", "8", "not in the rubric")


def test_a_new_submission_on_a_few_cases_has_no_score_yet(shop, hand_in):
    grade(shop, hand_in("alice", "PLAIN"))
    graded = grade(shop, hand_in("late", "PLAIN"), "-k", "call")
    assert graded.scores == {"alice": 15, "late": None}
    assert not json.loads((graded.out / "prairielearn/late/results.json").read_text())["gradable"]


def test_only_the_whole_class_goes_on_to_a_later_milestone(shop, hand_in):
    everybody = alice, _ = hand_in("alice", "PLAIN"), hand_in("bob", "FIRST_WINS")
    rows = grade(shop, *everybody, "--up-to", "basics").rows
    for slip in ([alice], [*everybody, "-k", "strong"]):
        graded = grade(shop, *slip)
        assert (graded.status, graded.rows, "has marks up to basics" in graded.text) == (
            2,
            rows,
            True,
        )
    assert grade(shop, *everybody).scores == {"alice": 15, "bob": 5}
    graded = grade(shop, *everybody, "--up-to", "basics")
    assert (graded.status, graded.scores) == (2, {"alice": 15, "bob": 5})


def test_a_narrow_run_of_another_rubric_or_cpu_is_refused(shop, hand_in):
    rows = grade(shop, alice := hand_in("alice", "PLAIN")).rows
    graded = grade(shop, alice, "-k", "form/", rubric="static")
    assert (graded.status, graded.rows, "which this rubric lacks" in graded.text) == (2, rows, True)
    graded = grade(shop, alice, "--arch", "riscv64")
    assert (graded.status, graded.rows, "has marks for x86_64" in graded.text) == (2, rows, True)


def test_a_link_to_nothing_is_no_zero(shop, hand_in):
    (shop / "alice").symlink_to(real := hand_in("real", "PLAIN"))
    assert grade(shop, shop / "alice", "-k", "call").scores == {"alice": 1}
    os.remove(real)
    assert grade(shop, shop / "alice", "-k", "call").scores == {"alice": None}


def test_a_submission_keeps_its_row_and_takes_nobody_elses(shop, hand_in):
    ann, bob = hand_in("class/ann/linker", "PLAIN"), hand_in("class/bob/linker", "FIRST_WINS")
    scores = {"ann/linker": 15, "bob/linker": 5}
    assert grade(shop, ann, bob, "-k", "s").scores == grade(shop, bob, "-k", "s").scores == scores
    cy = hand_in("class/cy/linker", "FIRST_WINS")
    assert grade(shop, cy).scores == scores | {"cy/linker": 5}
    (shop / "alias").symlink_to(shop / "class")
    assert grade(shop, shop / "alias/bob/linker").scores == scores | {"cy/linker": 5}
    os.rename(shop / "class", shop / "moved")
    assert grade(shop, shop / "moved/ann/linker").scores == scores | {"cy/linker": 5}


def test_a_folder_with_other_files_is_refused(shop, hand_in):
    (shop / "out").mkdir()
    shop.write({"out/grades.csv": "my own"})
    graded = grade(shop, hand_in("alice", "PLAIN"))
    assert (graded.status, os.listdir(graded.out)) == (2, ["grades.csv"])
    assert "has files that linkspec did not write (grades.csv)" in graded.text


@pytest.mark.parametrize("name", ["grades.csv", "grades.json", "students/bob.html"])
def test_an_edited_or_foreign_report_is_not_overwritten(shop, hand_in, name):
    grade(shop, hand_in("alice", "PLAIN"), "-k", "call")
    shop.write({f"out/{name}": "my own", "out/students/notes.txt": "mine too"})
    graded = grade(shop, bob := hand_in("bob", "PLAIN"), "-k", "call")
    assert (graded.status, (graded.out / name).read_text()) == (2, "my own")
    assert f"would overwrite {name}" in graded.text
    (graded.out / name).unlink()
    assert grade(shop, bob, "-k", "call").scores == {"alice": 1, "bob": 1}
    assert (graded.out / "students/notes.txt").read_text() == "mine too"


def test_the_report_stands_in_for_a_damaged_gradebook(shop, hand_in):
    rows = grade(shop, hand_in("alice", "FIRST_WINS"), bob := hand_in("bob", "PLAIN")).rows
    shop.write({"out/.progress/gradebook.json": "{"})
    assert grade(shop, bob).rows == rows


def test_mending_a_helper_mends_the_marks(shop):
    (course := shop / "course").mkdir()
    write_rubric(shop, RUBRIC + f"helpers: [ld.bfd, {course}]")
    alice = write_script(shop / "alice", f'. {course}/lib.sh; link "$@"')
    for text, score in (("exit 1", 0), ('ld.bfd "$@"', 1)):
        (course / "lib.sh").write_text(f"link() {{ {text}; }}")
        assert grade(shop, alice, "-k", "call", "--seed", "1").scores == {"alice": score}


def test_a_starved_submission_is_ungraded_and_tried_again(shop):
    """It stops itself while a file says so, which is how starvation looks to the meter."""
    cases = {f"case{number}": SPECS["call.yaml"] for number in range(5)}
    listed = ", ".join(f"{name}.yaml" for name in cases)
    text = HEAD + f"limits: {{seconds: 0.5}}\nstages: {{only: {{cases: [{listed}]}}}}"
    write_rubric(shop, text, **cases)
    (busy := shop / "busy").touch()
    alice = write_script(shop / "alice", f'[ -e {busy} ] && kill -STOP $$; exec ld "$@"')
    graded = grade(shop, alice, "--confinement", "none")
    assert (graded.status, graded.scores) == (2, {"alice": None})
    assert {case["status"] for case in graded.cases("alice").values()} == {"ungraded"}
    assert "the machine is too busy" in graded.submissions["alice"]["problem"]
    busy.unlink()
    assert grade(shop, alice, "--confinement", "none").scores == {"alice": 5}


def test_a_time_out_that_used_no_cpu_time_is_not_remembered(shop):
    write_rubric(shop, RUBRIC + "limits: {seconds: 0.5}")
    (busy := shop / "busy").touch()
    alice = write_script(shop / "alice", f'[ -e {busy} ] && sleep 600; exec ld "$@"')
    arguments = alice, "-k", "call", "--confinement", "none"
    assert grade(shop, *arguments).scores == {"alice": 0}
    busy.unlink()
    assert grade(shop, *arguments).scores == {"alice": 1}


@pytest.mark.needs("i686-linux-gnu-gcc")
def test_a_32_bit_submission_runs(shop):
    write_rubric(shop)
    shop.write({"hello.c": 'int puts(); int main(void) { puts("it started"); return 3; }'})
    shop.run("i686-linux-gnu-gcc -static hello.c -o sub32")
    (call,) = grade(shop, shop / "sub32", "-k", "call").cases("sub32")["basics/call"]["calls"]
    assert (call["ending"], call["said"]) == ("exited with 3", "it started")
