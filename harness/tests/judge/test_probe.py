import json

import pytest
import yaml

from bench import invoke, script
from crossing import on
from linkmodel.arch import ARCHES
from linkmodel.link.variance.dialect import CHOICES, pinned
from linkspec.judge.dialects import candidate_dialects
from linkspec.judge.probe import Probes, probe
from linkspec.shipped import SPECS
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.linker import ModelLinker, find_linker


@pytest.fixture(scope="module")
def gcc():
    return find_compiler("gcc", ARCHES["x86_64"])


@pytest.mark.parametrize(
    "choice",
    [
        pytest.param(name, marks=on(choice.arch or "x86_64"))
        for name, choice in CHOICES.items()
        if not name.startswith("lto-")
    ],
)
def test_the_model_can_speak_each_answer_and_the_probe_hears_it(gcc, choice):
    if cpu := CHOICES[choice].arch:
        gcc = find_compiler("gcc", ARCHES[cpu])
    for answer in CHOICES[choice].answers:
        linker = ModelLinker(dialect=pinned({"archive-search": "all", choice: answer}))
        assert probe(choice, linker, gcc).value == answer


@pytest.mark.needs("ld.lld-22")
def test_probe_prints_a_dialect_that_can_be_pinned():
    done = invoke("probe", "--linker", "lld-22")
    answers = yaml.safe_load(done.output)
    # lld has no --dynamic-list-data, so that choice stays unknown.
    choices = {name for name, choice in CHOICES.items() if not choice.arch} - {"built-in-list"}
    assert (done.exit_code, set(answers)) == (0, choices)
    assert (answers["archive-search"], answers["common-vs-archive"]) == ("all", "common")


def test_a_linker_that_always_fails_has_no_dialect(shop, gcc):
    answer = probe("archive-search", find_linker(script(shop, "echo level; exit 1")), gcc)
    assert (answer.value, answer.is_unsound) == (None, False)


def test_an_answer_outside_the_list_is_unsound(shop, gcc):
    linker = find_linker(script(shop, 'case "$*" in *last.o*) exit 1;; esac; exec ld "$@"'))
    assert probe("weak-vs-weak", linker, gcc).is_unsound


def test_no_answer_lets_a_linker_drop_a_group_member_that_the_program_reaches(shop):
    shop.write({"pins.yaml": "group-gc: apart"})
    spec, report = SPECS / "gc/group-member-in-set.yaml", shop / "report.json"
    invoke("run", spec, "--linker", "ld", "--dialect", shop / "pins.yaml", "--json", report)
    (result,) = json.loads(report.read_text())["results"]
    assert (result["verdict"], result["dialect"]["group-gc"]) == ("pass", "apart")


def test_a_choice_is_probed_once_a_run(shop, gcc):
    linker = find_linker(script(shop, f'echo >> {shop / "calls"}; exec ld "$@"'))
    answers = [Probes(linker, gcc, shop.folder).answer("comdat").value for _ in range(2)]
    assert (answers, (shop / "calls").read_text()) == (["first", "first"], "\n")


def test_readings_cover_each_combination_that_is_asked_for_once():
    seen = []
    for reading in candidate_dialects({"comdat": "last"}.get):
        late = reading("archive-search") == "all" and reading("ctors")
        seen.append((reading("comdat"), reading("archive-search"), late))
    assert seen == [("last", "earlier", False), ("last", "all", "run"), ("last", "all", "ignored")]
