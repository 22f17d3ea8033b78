"""What an instructor sets: cases and their points, milestones, exceptions, labs and the kit."""

import html
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from bench import LINKSPEC, invoke
from grading import RUBRIC, SPECS, grade, write_rubric
from linkspec.grade.rubric import load_rubric
from linkspec.spec.errors import SpecError
from stand_ins import build_stand_in, write_script

DOCS = Path(__file__).parents[3] / "docs"
WEEK_1 = "format: 1\nextends: static\nonly: [one-object/exit, calls/*ward, calls/call]\n"


def entries(shop, text, up_to=None):
    shop.write({"week1.yaml": WEEK_1, "mine.yaml": f"format: 1\n{text}"})
    return load_rubric(str(shop / "mine.yaml"), up_to=up_to).milestone().entries


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("stages: {calls: {points: 5}}", [2, 5, 5, 5]),
        ("stages: {calls: {cases: [{spec: static/calls/call.yaml, points: 10}]}}", [2, 10, 2, 2]),
        ("stages: {calls: {points: 1, cases: [static/calls/*ward]}}", [2, 2, 1, 1]),
        ("total: 20", [5, 5, 5, 5]),
        ("total: 20\nup_to: one-object", [20]),
    ],
)
def test_points_can_be_changed(shop, text, points):
    assert [entry.points for entry in entries(shop, f"extends: week1.yaml\n{text}")] == points


@pytest.mark.parametrize("page", ["grading.md", "rubrics.md"])
def test_the_rubrics_in_the_docs_load(shop, page):
    examples = re.findall(r"```yaml\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    rubrics = [text for text in examples if text.startswith("format: 1")]
    shop.write({"two-steps.yaml": "".join(text for text in examples if text not in rubrics)})
    assert rubrics
    for text in rubrics:
        assert entries(shop, text.removeprefix("format: 1\n"))


def test_a_later_milestone_overrules_an_earlier_one(shop):
    shop.write({"early.yaml": "format: 1\nextends: static\nup_to: one-object"})
    assert entries(shop, "extends: early.yaml\nup_to: form")[-1].id == "form/headers"
    assert entries(shop, "extends: early.yaml", up_to="bss")[-1].stage == "bss"


def test_picked_cases_bring_what_makes_them_fair(shop):
    cases = "[static/calls/call.yaml, static/errors/*-function*, static/alignment/data]"
    call, _, twice, *_, aligned = entries(shop, f"stages: {{week: {{cases: {cases}}}}}")
    assert (call.id, call.points, aligned.enforce) == ("week/call", 2, ("layout.alignment",))
    assert (twice.twin, "week/call" in twice.needs) == ("week/sound-functions", True)
    done = invoke("grade", shop / "mine.yaml")
    assert (done.exit_code, ".eh_frame" in done.output) == (0, False)


def test_a_file_beside_the_rubric_wins_over_a_shipped_case(shop):
    (shop / "static/calls").mkdir(parents=True)
    shop.write({"static/calls/call.yaml": SPECS["call.yaml"]})
    (entry,) = entries(shop, "stages: {week: {cases: [static/calls/call.yaml]}}")
    assert (entry.spec, entry.points) == (shop / "static/calls/call.yaml", 1)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("stages: {w: {cases: [static/calls/cal]}}", "did you mean `static/calls/call`?"),
        ("stages: {w: {cases: [static/errors/value-overflows]}}", "twin static/errors/value-fits"),
        ("stages: {w: {points: 2}}", "2: stages.w: `cases` is required"),
        ("extends: static\nstages: {cals: {points: 2}}", "did you mean `calls`?"),
        ("extends: static\nonly: cals", "3: only: unknown earlier case"),
        ("extends: static\nup_to: cals", "did you mean `calls`?"),
        ("extends: static\ntotal: 0", "3: total"),
        ("extends: static\nsubmissions: {bob: {points: 1}}", "unknown key `points`"),
    ],
)
def test_a_mistake_is_named(shop, text, complaint):
    with pytest.raises(SpecError) as refused:
        entries(shop, text)
    assert complaint in str(refused.value)


def test_a_scaled_total_is_what_every_report_has(shop):
    write_rubric(shop, RUBRIC + "total: 10")
    graded = grade(shop, build_stand_in(shop.folder, "FIRST_WINS", name="a"))
    assert (graded.rows[0]["score"], graded.rows[0]["max_score"]) == ("3.333333", "10")
    assert "a: 3.333 of 10" in graded.text


def test_one_submission_can_have_its_own_build_and_adapter(shop):
    own = "{adapter: {arguments: '{output} {inputs}'}, build: {command: cp odd linker}}"
    write_rubric(shop, RUBRIC + f"submissions: {{bob: {own}, nobody: {{}}}}")
    for name in ("ann", "bob"):
        (shop / name).mkdir()
        build_stand_in(shop / name, "OUTPUT_FIRST", name="odd")
    build_stand_in(shop / "bob", "HANGS", name="other")
    graded = grade(shop, shop / "ann", shop / "bob", "-k", "call")
    assert graded.scores == {"ann": 0, "bob": 1}
    assert "keys for the submission nobody, which is not in this class" in graded.text


def test_a_hidden_case_may_need_only_what_is_announced(shop):
    write_rubric(shop, RUBRIC + "hide: strong")
    for options in ((), ("--kit", shop / "kit")):
        done = invoke("grade", shop / "lab.yaml", *options)
        assert (done.exit_code, (shop / "kit").exists()) == (2, False)
        assert (
            "names/strong: this hidden case needs what the public handout omits: weak"
            in done.output
        )
    graded = grade(shop, build_stand_in(shop.folder))
    assert (graded.scores, "handout omits: weak" in graded.text) == ({"PLAIN": 15}, True)
    assert "global, local, weak" in (graded.out / "handout.txt").read_text()

    write_rubric(shop, RUBRIC + "hide: strong\nhandout: {also: [weak]}")
    assert invoke("grade", shop / "lab.yaml", "--kit", shop / "kit").exit_code == 0
    assert "global, local, weak" in (shop / "kit/handout.txt").read_text()
    assert "Also needed: weak" in invoke("grade", shop / "kit/rubric.yaml").output


def test_the_handouts_flags_give_objects_like_the_graded_ones(shop):
    said = invoke("grade", "static", "-k", "pointers/to-data", "-k", "common/alone").output
    flags = re.search(r"^Compiler: (.*?) \(", said, re.MULTILINE)[1]
    shop.write({"t.c": "int v = 1, *p = &v, zero;\nint main(void) { char b[9] = {}; return *p; }"})
    shop.run(f"gcc {flags} -c t.c")
    loaded = re.findall(r"\] (\.\S+) .* W?AX? ", shop.run("readelf -SW t.o").stdout)
    assert sorted(loaded) == [".bss", ".data", ".text"]
    for line in ("A program starts at: _start", "Some sources have further flags: -fcommon"):
        assert line in said.splitlines()
    assert "Stage pointers: Pointers in data (3 points)" in said


@pytest.fixture
def in_shell(shop):
    """Runs commands as a user would paste them."""
    write_script(shop / "bin/linkspec", f'exec {shlex.join(LINKSPEC)} "$@"')
    path = f"{shop / 'bin'}:{os.environ['PATH']}"

    def run(commands, folder, linker=""):
        env = {**os.environ, "PATH": path, "LINKER": str(linker)}
        return subprocess.run(
            commands, shell=True, cwd=folder, env=env, capture_output=True, text=True
        )

    return run


def test_a_student_repeats_their_failure_from_the_kit_alone(shop, in_shell):
    (course := shop / "course").mkdir()
    own = "submissions: {bob: {adapter: {arguments: '{output} {inputs}'}}}\ntotal: 30"
    for name, text in {**SPECS, "lab.yaml": RUBRIC + own}.items():
        (course / name).write_text(text)
    bob = build_stand_in(shop.folder, "FIRST_WINS", "OUTPUT_FIRST", name="bob")
    assert invoke("grade", course / "lab.yaml", "--kit", shop / "kit", "--seed", "1").exit_code == 0
    graded = grade(shop, bob, "--seed", "1", rubric=course / "lab.yaml")
    shutil.rmtree(course)

    kit = b"".join(
        os.fsencode(p) + p.read_bytes() for p in (shop / "kit").rglob("*") if p.is_file()
    )
    assert not re.search(rb"(?i)secret|extras|unseen|\bbob\b|lab\.yaml", kit)
    (finding, *_) = graded.cases("bob")["names/strong"]["findings"]
    assert re.search(r"level_\w+", finding["message"])[0].encode() not in kit

    page = (graded.out / "students/bob.html").read_text()
    *setup, explain, again = html.unescape(
        re.search(r"<pre>(printf.*?)</pre>", page, re.S)[1]
    ).splitlines()
    told = in_shell("\n".join([*setup, explain]), shop / "kit", bob)
    assert (told.returncode, finding["message"] in told.stdout) == (1, True), told.stderr
    assert "bob: 0 of 4" in in_shell(again, shop / "kit", bob).stdout

    usage = (shop / "kit/handout.txt").read_text().partition("Using this kit")[2]
    sound = build_stand_in(shop.folder)
    whole, story = re.findall(r"^  (linkspec .*)", usage, re.MULTILINE)
    assert "PLAIN: 14 of 14" in in_shell(whole, shop / "kit", sound).stdout
    assert "PASS basics/call" in in_shell(story, shop / "kit", sound).stdout
    example = "sh inputs/names/strong/link.sh && inputs/names/strong/app"
    assert in_shell(example, shop / "kit", sound).returncode == 42


@pytest.mark.needs("riscv64-linux-gnu-gcc")
def test_the_terminals_commands_work_as_printed(shop, in_shell):
    write_script(shop / "my linker", 'echo "CPU $(od -An -j18 -N1 -tu1 "$3")"; exit 1')
    first = in_shell("linkspec grade static 'my linker' --arch riscv64 -k exit", shop.folder)
    commands = re.findall(r"^  (\S*linkspec .*)", first.stdout, re.MULTILINE)
    assert [command.split()[1] for command in commands] == ["explain", "grade"]
    for command in commands:
        done = in_shell(command, shop.folder)
        assert (done.returncode, "CPU  243" in done.stdout) == (1, True), done.stderr


@pytest.mark.parametrize("named_by", ["rubric", "id", "file"])
def test_explain_tells_the_link_that_is_graded(shop, named_by):
    """Under other flags the objects would have unwind tables, which this linker refuses."""
    script = Path(__file__).parent.parent / "stand_in/scripted_linker.py"
    (entry,) = load_rubric("static").only(["calls/call"]).entries
    case = {"rubric": [entry.id, "--rubric", "static"], "id": [entry.id], "file": [entry.spec]}
    done = invoke("explain", *case[named_by], "--linker", script)
    assert (done.exit_code, "PASS calls/call" in done.output) == (0, True), done.output
    assert "-fno-asynchronous-unwind-tables" in done.output


def test_explain_keeps_the_output_as_the_submission_wrote_it(shop):
    linker = build_stand_in(shop.folder)
    done = invoke("explain", "static/common/strong-wins", "--linker", linker, "--keep", shop / "k")
    assert (done.exit_code, shop.run(["k/app"], check=False).returncode) == (0, 42)
    assert ".symtab" in shop.run("readelf -S k/app").stdout
    assert invoke("explain", "calls/call", "--keep", shop / "k").exit_code == 2
    assert "add --rubric static" in invoke("explain", "common/strong-wins").output


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["calls/cal", "--rubric", "static"], "did you mean `calls/call`?"),
        (["calls/call", "--rubric", "nothing"], "the shipped rubrics are"),
        (["calls/call", "--cc", "clang"], "the rubric decides"),
        (["plt/lazy-binding", "--case-seed", "1"], "is for a rubric's case"),
    ],
)
def test_explain_refuses_what_it_cannot_tell(arguments, complaint):
    done = invoke("explain", *arguments)
    assert (done.exit_code, complaint in done.output) == (2, True), done.output


GCC_LAB = "format: 1\nextends: static\nstartup: gcc\nwithout: [one-object, form]\n"
SOME = ("-k", "strong-after-weak", "-k", "archives/member", "-k", "undefined-function")


@pytest.mark.parametrize(
    ("driver", "script"),
    [
        ("gcc", 'exec ld -r "$@"'),
        ("gcc -pie", 'out=$2; shift 2; ld -r -o merged.o "$@" && gcc -pie -o "$out" merged.o'),
    ],
)
def test_gcc_can_supply_the_start_up_code(shop, driver, script):
    rubric = GCC_LAB.replace("gcc", driver) + "helpers: [ld, gcc]\nhandout: {relocations: '*'}"
    shop.write({"lab.yaml": rubric})
    drops = write_script(shop / "drops", 'out=$2; shift 2; exec ld -r -o "$out" "$1"')
    copies = write_script(shop / "copies", 'cp "$4" "$2"')
    graded = grade(
        shop, write_script(shop / "sound", script), drops, copies, *SOME, "-k", "calls/call"
    )
    assert graded.scores == {"sound": 11, "drops": 0, "copies": 0}, graded.text
    (call,) = graded.cases("drops")["archives/member"]["calls"]
    assert call["arguments"] == ["-o", "app", "linkspec-caller.o", "main.o", "libparts.a"]
    assert call["ending"] == "exited with 0, but gcc's link of its object exited with 1"
    handout = " ".join((graded.out / "handout.txt").read_text().split())
    assert ("no start-up code" in handout, "_start" in handout, ".init" in handout) == (
        True,
        False,
        False,
    )


def test_an_object_that_leaves_resolution_to_gcc_earns_nothing(shop):
    """It renames the weak definition while merging, and then gives it its name back."""
    script = """
        name=$(nm a.o | sed -n 's/.* W //p')
        objcopy --redefine-sym $name=L${name#l} a.o renamed.o
        ld -r -o merged.o "$3" main.o renamed.o b.o && sed s/Level_/level_/ merged.o > "$2"
    """
    write_rubric(shop, RUBRIC + "startup: gcc\nhelpers: [ld, nm, objcopy]")
    graded = grade(shop, write_script(shop / "lazy", script), "-k", "strong")
    (finding,) = graded.cases("lazy")["names/strong"]["findings"]
    assert "the object has 2 global symbols called level_" in finding["message"]


def test_a_case_with_its_own_start_up_code_is_refused_in_such_a_lab(shop):
    shop.write({"lab.yaml": "format: 1\nextends: static\nstartup: gcc"})
    done = invoke("grade", shop / "lab.yaml", "-k", "one-object/exit")
    assert (done.exit_code, "leave it out with `without`" in done.output) == (2, True)
