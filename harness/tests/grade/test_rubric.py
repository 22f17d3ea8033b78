import json

import jsonschema
import pytest
import yaml

from bench import invoke
from grading import HEAD, MAIN, RUBRIC, RUNS, SPECS, STRONG, VARY, WEAK, write_rubric
from linkspec.grade.format import Rubric
from linkspec.grade.rubric import load_rubric
from linkspec.shipped import RUBRICS
from linkspec.spec.errors import SpecError
from linkspec.spec.load import load_spec
from linkspec.spec.schema import spec_schema


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("format: 1\n", "", "1: a rubric must say `format: 1`"),
        ("format: 1\n", "format: 2\nnew: x\n", "1: format: a rubric must say"),
        ("needs: call", "need: call", "9: stages.names.need: unknown key `need`; did you mean"),
        ("needs: call", "needs: secret", "9: stages.names.needs: unknown earlier case"),
        ("points: 2", "points: -2", "11: stages.names.cases.0.points"),
        ("points: 2", "points: nan", "11: stages.names.cases.0.points"),
        ("points: 2", "points: 2, points: 3", "11: `points` is repeated"),
        ("strong.yaml", "gone.yaml", "11: stages.names.cases.0.spec: there is no file gone.yaml"),
        ("strong.yaml", "twice.yaml", "12: stages.names.cases.1: there is a case `names/twice`"),
        ("title: Lab", "ignore: tables.*", "3: ignore: unknown rule `tables.*`"),
        ("title: Lab", "dialect: {weak-vs-weak: any}", "3: dialect.weak-vs-weak: unknown answer"),
        ("title: Lab", "adapter: {arguments: '-o {output}'}", "one word must be `{inputs}`"),
        ("title: Lab", "adapter: {arguments: '{inputs}'}", "must give a fixed name"),
        ("title: Lab", "adapter: {output: ../x}", "not a plain path"),
        ("title: Lab", "extends: lab.yaml", "3: extends: rubrics extend each other in a circle"),
        ("title: Lab", "extends: statik", "the shipped rubrics are dynamic, static"),
        ("title: Lab", "without: basics", "3: without: names/twice needs its twin basics/call"),
        ("title: Lab", "hide: call", "would give away its hidden twin"),
        ("title: Lab", "without: '*'", "there are no points to earn"),
    ],
)
def test_a_fault_has_its_line(shop, old, new, complaint):
    with pytest.raises(SpecError) as refused:
        load_rubric(str(write_rubric(shop, RUBRIC.replace(old, new))))
    assert complaint in str(refused.value)


def test_a_rubric_extends_another(shop):
    write_rubric(shop, RUBRIC + "limits: {seconds: 3}\n")
    own = "format: 1\nextends: lab.yaml\nlimits: {memory_mb: 99}\nwithout: extras\nhide: strong\n"
    shop.write({"more.yaml": own + "stages: {basics: {points: 0.5, cases: [secret.yaml]}}"})
    found = load_rubric(str(shop / "more.yaml"))
    assert [(entry.id, entry.points, entry.hidden) for entry in found.entries] == [
        ("basics/call", 1, False),
        ("basics/secret", 0.5, False),
        ("names/strong", 2, True),
        ("names/twice", 4, False),
    ]
    assert (found.title, found.rubric.limits.seconds, found.rubric.limits.memory_mb) == (
        "Lab",
        3,
        99,
    )


@pytest.mark.parametrize("name", ["static", "dynamic"])
def test_a_shipped_rubric_is_whole_and_seeded(name):
    schema = json.loads((RUBRICS / "rubric.schema.json").read_text())
    assert schema == spec_schema(Rubric)
    jsonschema.validate(yaml.safe_load((RUBRICS / f"{name}.yaml").read_text()), schema)
    entries = load_rubric(name).entries
    assert {entry.spec for entry in entries} == set((RUBRICS / name).rglob("*.yaml"))
    assert sum(entry.points for entry in entries) == 100
    for entry in entries:
        one, other = (load_spec(entry.spec, seed) for seed in "ab")
        assert one.rule
        assert one.sources != other.sources, entry.id


def test_dynamic_qualifies():
    done = invoke("grade", "dynamic", "--seed", "1")
    assert "The model and GNU ld earn 100 of 100 points" in done.output
    assert "for the linker to define: _GLOBAL_OFFSET_TABLE_" in done.output
    assert "R_X86_64_GOTPCREL" in done.output
    assert "GOTPCRELX" not in done.output


def test_the_handout_is_read_off_the_inputs(shop):
    done = invoke("grade", write_rubric(shop))
    assert done.exit_code == 0
    for line in (
        "Your linker is called as: LINKER -o OUT INPUT...",
        "Relocation types: R_X86_64_PLT32",
        "Loaded sections: .bss, .data, .text",
        "The program in it is named: linker or ld or linker.py or ld.py or linker.sh",
        "Errors that it must report: duplicate",
        "The model and GNU ld earn 15 of 15 points, on 4 cases.",
    ):
        assert line in done.output.splitlines()


TWO_WEAK = f"title: t\n{VARY}sources:\n{MAIN}  a.c: {WEAK.replace('7', 'A')}  b.c: {WEAK}{RUNS}"
ONE_CASE = HEAD + "stages: {only: {cases: [case.yaml]}}\n"


@pytest.mark.parametrize(
    ("spec", "more", "complaint"),
    [
        (SPECS["call.yaml"].replace("exit: 42", "exit: 9"), "", "the model does not pass it"),
        (SPECS["call.yaml"].replace("return A", "return ("), "", "a.c does not compile"),
        (SPECS["call.yaml"] + "runs: 1\n", "", "case.yaml:7: runs: unknown key"),
        (
            SPECS["twice.yaml"],
            "",
            "lab.yaml:3: only/case: its link must fail, so it needs a `twin`",
        ),
        (TWO_WEAK, "", "the model with weak-vs-weak: last does not pass it"),
        (SPECS["call.yaml"], "handout: {relocations: R_X86_64_64}", "it needs R_X86_64_PLT32"),
        (SPECS["call.yaml"] + "link: {app: --pack-dyn-relocs=none main.o a.o}", "", "GNU ld does"),
    ],
)
def test_an_unfair_case_is_refused(shop, spec, more, complaint):
    done = invoke("grade", write_rubric(shop, ONE_CASE + more, case=spec))
    assert (done.exit_code, complaint in done.output) == (2, True), done.output


def test_a_pinned_choice_is_in_the_handout(shop):
    rubric = write_rubric(shop, ONE_CASE + "dialect: {weak-vs-weak: first}", case=TWO_WEAK)
    assert "must follow: weak-vs-weak: first" in invoke("grade", rubric).output


def test_what_goes_unmarked_or_unseeded_is_said(shop):
    spec = f"title: t\ncflags: -DA=1\nsources:\n{MAIN}  a.c: {STRONG}{RUNS}"
    spec += "expect: {app: {symbols: {level: {bind: global}}}}"
    said = invoke("grade", write_rubric(shop, ONE_CASE, case=spec)).output
    assert "only/case: the spec has no `vary`" in said
    assert "only/case: facts about an output's sections and symbols go unmarked" in said
