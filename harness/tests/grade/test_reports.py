"""The files that a run writes, for a class whose names and messages are hostile."""

import base64
import html
import json
import os
import re
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from bench import invoke
from browser import chromium, page  # noqa: F401
from grading import RUBRIC, SPECS, grade, write_rubric
from stand_ins import build_stand_in, write_script
from workshop import Workshop

MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=cmd|' x'!A1;@SUM(1)"
ODD_NAME = os.fsdecode(b"two\nlines\x1b[2J\xff")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("class"))
    write_rubric(shop)
    shouts = (
        rf"printf '</pre><script>alert(1)</script>\033]0;x\007\377' >&2; echo {'x' * 900}; exit 1"
    )
    hostile = [write_script(shop / name, shouts) for name in (MARKUP, FORMULA, ODD_NAME)]
    weak = build_stand_in(shop.folder, "FIRST_WINS", name="weak")
    return grade(shop, weak, *hostile, "--seed", "seed-of-the-class")


def page_of(graded, name):
    return graded.out / graded.submissions[name]["page"]


def test_names_stay_text(graded):
    assert [row["submission"] for row in graded.rows] == [
        *("weak", MARKUP, "'=cmd|' x'!A1;'@SUM(1)", r"two\nlines\x1b[2J\udcff")
    ]
    assert list(graded.submissions) == ["weak", MARKUP, FORMULA, ODD_NAME]
    assert "\x1b" not in graded.text
    for path in graded.out.rglob("*"):
        assert re.fullmatch(r"[\w.-]+", path.name, re.ASCII)


def test_students_are_told_nothing_of_hidden_cases_or_the_seed(graded):
    results = json.loads((graded.out / "gradescope/weak/results.json").read_text())
    feedback, _ = (graded.out / "autolab/weak.txt").read_text().rstrip().rsplit("\n", 1)
    for text in (
        page_of(graded, "weak").read_text(),
        (graded.out / "prairielearn/weak/results.json").read_text(),
        json.dumps(
            [results["output"], *(t for t in results["tests"] if t["visibility"] == "visible")]
        ),
        feedback,
    ):
        assert "names/strong" in text
        assert not re.search("(?i)secret|extras|unseen|seed-of-the-class|of 15", text)
    assert "extras/secret" in (graded.out / "index.html").read_text()


def test_the_platforms_get_the_same_marks(graded):
    gradescope = json.loads((graded.out / "gradescope/weak/results.json").read_text())
    assert (gradescope["score"], gradescope["output_format"]) == (5, "text")
    assert [
        (t["score"], t["max_score"], t["status"], t["visibility"]) for t in gradescope["tests"]
    ] == [
        (1, 1, "passed", "visible"),
        (0, 2, "failed", "visible"),
        (4, 4, "passed", "visible"),
        (0, 8, "failed", "after_published"),
    ]
    line = (graded.out / "autolab/weak.txt").read_text().splitlines()[-1]
    assert json.loads(line) == {"scores": {"basics": 1, "names": 4, "extras": 0}}
    prairielearn = json.loads((graded.out / "prairielearn/weak/results.json").read_text())
    assert (prairielearn["gradable"], prairielearn["score"]) == (True, 5 / 15)
    assert [test["points"] for test in prairielearn["tests"]] == [1, 0, 4]


def test_the_page_reproduces_the_failure(graded, shop):
    text = page_of(graded, "weak").read_text()
    name, packed = re.search(r'download="(.*?)" href="data:.*?,(.*?)"', text).groups()
    (shop / name).write_bytes(base64.b64decode(packed))
    commands = html.unescape(re.search(r"<pre>(tar .*?)</pre>", text, re.S)[1])
    for linker, status in ((graded.out.parent / "weak", 1), ("ld", 42)):
        env = {**os.environ, "LINKER": str(linker)}
        assert shop.run(["sh", "-c", commands + "./app"], check=False, env=env).returncode == status


@pytest.mark.needs("chromium")
def test_the_pages_in_a_browser(graded, page):  # noqa: F811
    def follow(name):
        page.goto((graded.out / "index.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        page.get_by_role("link", name=name, exact=True).click()
        assert page.inner_text("h1") == name
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        assert not page.locator("img, script").count()
        return page.inner_text("body")

    page.set_viewport_size({"width": 400, "height": 800})
    assert r"</pre><script>alert(1)</script>\x1b]0;x\x07" in follow(MARKUP)
    assert "Rule resolution.strong-beats-weak: a global definition" in follow("weak")
    assert [s.get_attribute("id") for s in page.locator("section").all()] == ["names", "basics"]
    with page.expect_download() as saving:
        page.get_by_role("link", name="names-strong.tar.gz").click()
    with tarfile.open(saving.value.path()) as inputs:
        assert {"main.c", "main.o", "a.o", "b.o"} < set(inputs.getnames())


@pytest.mark.needs("chromium")
def test_the_pages_lead_with_causes_and_show_a_regrade(shop, page):  # noqa: F811
    quirks = {"ann": "MEMSZ_WITHOUT_BSS", "bob": "MEMSZ_WITHOUT_BSS", "cy": "NO_PLT32"}
    linkers = [build_stand_in(shop.folder, quirk, name=name) for name, quirk in quirks.items()]
    options = ("-k", "one-object/exit", "-k", "calls/call", "-k", "bss/zero", "-k", "bss/large")
    grade(shop, *linkers, *options, rubric="static")
    late = build_stand_in(shop.folder, "PLAIN", name="cy")
    graded = grade(shop, late, "-k", "calls/call", rubric="static")

    def rows(table):
        return [
            " ".join(text.split()) for text in page.locator(f"#{table} tbody tr").all_inner_texts()
        ]

    page.goto((graded.out / "index.html").as_uri())
    assert "One cause explains 4 of the 4 lost: a segment's p_filesz or p_memsz" in rows("marks")[0]
    assert "3 of its marks are from before" in rows("marks")[2]
    assert rows("changes")[0].startswith("cy 2 of 8 4 of 8 calls/call")
    assert rows("causes")[0].endswith("2 ann (4), bob (4)")
    page.get_by_role("link", name="ann").click()
    first = page.inner_text("#likeliest-cause")
    assert re.search(r"has p_memsz 0x\w+, and would need.*p_filesz +p_memsz", first, re.S)


def test_the_autograder_works_from_its_zip_alone(shop):
    (course := Workshop(shop / "course")).folder.mkdir()
    (course / "lab").mkdir()
    course.write({"part.c": "int spare = 1;"})
    call = SPECS["call.yaml"].replace("run:", "  part.c: {file: ../part.c}\nrun:")
    write_rubric(Workshop(course / "lab"), RUBRIC, call=call)
    mine = "format: 1\nextends: lab/lab.yaml\nhide: strong\nhandout: {also: weak}"
    course.write({"mine.yaml": mine})
    assert invoke("grade", course / "mine.yaml", "--gradescope", shop / "a.zip").exit_code == 0
    shutil.rmtree(course.folder)

    with zipfile.ZipFile(shop / "a.zip") as archive:
        archive.extractall(shop / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    shop.run("bash -n source/setup.sh")
    needed = (shop / "source/requirements.txt").read_text().lower()
    assert ("lief" in needed, "jinja2" in needed, "linkspec" in needed) == (True, True, False)
    # In place of setup.sh: this Python's libraries, without the hooks that find our own linkspec.
    libraries = ":".join(path for path in sys.path if Path(path).name.endswith("-packages"))
    python = f'PYTHONPATH=$PYTHONPATH:{libraries} exec {sys.executable} -S "$@"'
    write_script(shop / "venv/bin/python", python)
    (shop / "submission").mkdir()
    build_stand_in(shop / "submission", "FIRST_WINS", name="upload").chmod(0o644)
    shutil.copy(shop / "source/run_autograder", shop.folder)
    shop.run("bash run_autograder")
    results = json.loads((shop / "results/results.json").read_text())
    assert results["score"] == 5
    assert [test["visibility"] == "visible" for test in results["tests"]] == [True, False] * 2
