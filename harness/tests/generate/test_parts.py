from dataclasses import replace

import pytest

from bench import script
from fuzzing import target_for
from linkspec.generate.assemble import archive
from linkspec.generate.cause import cause_of, causes, traits_of
from linkspec.generate.confirm import confirm
from linkspec.generate.known import is_instance
from linkspec.generate.reporter import folders_for, save
from linkspec.generate.scenario import Definition, File, Input, Scenario, Settings, Use
from linkspec.generate.shrink import Shrinking, step
from linkspec.generate.trial import try_on_all
from linkspec.results import Finding, Verdict


def defining(file, name, tag, kind="objects", **more):
    return Input((File(file, (Definition(name, tag, **more),)),), kind)


def using(*uses, inputs=(), **more):
    return Scenario(File("main", uses=uses), tuple(inputs), shows_tags=True, **more)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return target_for("model", tmp_path_factory.mktemp("model"))


def written(target, scenario):
    outcome = target.try_one(scenario)
    assert (outcome.findings, outcome.ending) == ((), "ran")
    return outcome.document["run"]["stdout"]


@pytest.mark.parametrize(("options", "tags"), [((), "pp"), (("-Bsymbolic",), "pl")])
def test_the_prediction_follows_the_loader(model, options, tags):
    library = File("b", (Definition("fn1", "l"),), (Use("fn1"),), is_called=True)
    inputs = [defining("a", "fn1", "p"), Input((library,), "library", Settings(options))]
    assert written(model, using(Use("fn1"), inputs=inputs)) == tags


def test_a_link_that_must_be_refused_ends_the_spec(model):
    hidden = Input((File("a", uses=(Use("fn1", visibility="hidden"),)),), "library")
    outcome = model.try_one(using(inputs=[hidden]))
    assert (outcome.ending, list(outcome.document["link"])) == ("refused", ["liba.so"])
    assert outcome.document["expect"]["liba.so"]["error"] == {"kind": "undefined", "symbol": "fn1"}


def test_a_fault_that_only_a_change_shows_is_found(shop):
    faulty = script(shop, 'case "$*" in *--no-relax*) set -- "$@" -e main;; esac; exec ld "$@"')
    scenario = using(Use("fn1"), inputs=[defining("a", "fn1", "a")], change="--no-relax")
    [(plain, changed)] = try_on_all([target_for(faulty, shop.folder)], scenario)
    assert not plain.findings
    assert changed.findings[0].rule == "structure.entry"


def test_an_option_that_the_linker_lacks_is_left_out(shop):
    limited = script(shop, 'case "$*" in *--icf*|*-T*) exit 1;; esac; exec ld "$@"')
    settings = Settings(("--icf=all",), script=("plain",))
    outcome = target_for(limited, shop.folder).try_one(using(settings=settings))
    assert (outcome.findings, outcome.document["link"]) == ((), {"app": "main.o"})


@pytest.mark.needs("ld.lld")
def test_linkers_share_a_plan_only_where_their_dialects_agree(shop):
    early = replace(defining("a", "fn1", "a", "archive"), is_before_main=True)
    targets = [target_for(name, shop.folder) for name in ("ld", "ld.lld", "model")]
    outcomes = [first for (first,) in try_on_all(targets, using(Use("fn1"), inputs=[early]))]
    assert [(each.ending, each.findings, each.dialect["archive-search"]) for each in outcomes] == [
        ("refused", (), "earlier"),
        ("ran", (), "all"),
        ("refused", (), "earlier"),
    ]


def test_a_wrong_prediction_is_not_held_against_the_linker(shop, monkeypatch):
    monkeypatch.setattr("linkspec.generate.build.predict_output", lambda *_: "wrong")
    target = target_for("ld", shop.folder)
    outcome = target.try_one(using(Use("fn1"), inputs=[defining("a", "fn1", "a")]))
    assert confirm(target, outcome, causes(outcome.findings)[0]).verdict is Verdict.ERROR


def test_an_outcome_that_depends_on_the_dialect_says_so(shop):
    early = replace(defining("a", "fn1", "a", "archive"), is_before_main=True)
    crashing = script(shop, 'case "$*" in *liba.a\\ main.o*) kill -SEGV $$;; esac; exec ld "$@"')
    target = target_for(crashing, shop.folder)
    outcome = target.try_one(using(Use("fn1"), inputs=[early]))
    failure = confirm(target, outcome, causes(outcome.findings)[0])
    assert failure.verdict is Verdict.FAIL
    assert "when:\n- dialect: {archive-search: earlier}" in failure.text


@pytest.mark.parametrize("is_thin", [False, True])
def test_archives_are_those_that_ar_makes(shop, is_thin):
    shop.compile({"a.s": ".globl one; one: .comm two,1", "b.s": "call one", "d.s": ".weak x; x:"})
    shop.run(f"ar qcDs{'T' * is_thin} lib.a a.o b.o d.o")
    members = {name: (shop / name).read_bytes() for name in ("a.o", "b.o", "d.o")}
    assert archive(members, is_thin) == (shop / "lib.a").read_bytes()


def test_shrinking_leaves_only_what_the_failure_needs():
    inputs = [defining("a", "fn1", "a"), defining("b", "var1", "b", "archive", bind="weak", size=8)]
    state = Shrinking(using(Use("fn1"), inputs=inputs, output="pie", settings=Settings(("-s",))))

    def try_edit(scenario):
        has_weak = any(d.bind == "weak" for file in scenario.files for d in file.definitions)
        return scenario if has_weak else None

    while not state.is_done:
        state = step(state, try_edit)
    assert state.scenario == Scenario(File("main"), (defining("b", "var1", "b", bind="weak"),))


def test_names_and_numbers_do_not_tell_causes_apart_and_words_do():
    def cause(message):
        return cause_of(Finding("layout.alignment", message))

    one = cause("a.o:.data.var1 is at 0x10, which is no multiple of 64")
    assert one == cause("app: libb.a(d.o):.text is at 0x401001, which is no multiple of 4096")
    assert one != cause("the copy of var1 is at 0x10, which is no multiple of 64")
    line = "layout.alignment: f.o:.text.strict is at 0x..., which is no multiple of 64"
    assert is_instance(line, one)
    assert is_instance("layout.alignment: libx.so: f.o:.x is at 0x..., which is ...", one)
    assert not is_instance(line.replace("alignment", "contents"), one)
    assert not is_instance("layout.alignment: a segment has too small an alignment", one)


def test_findings_about_one_symbol_are_one_cause():
    findings = [
        Finding("resolution.common-largest", "COMMON var1 is too small"),
        Finding("table.symbols", "var1 has size 4"),
        Finding("export.defined", "fn1 is not exported"),
        Finding("load.behaviour", "app died of SIGSEGV"),
    ]
    assert [c.rule for c in causes(findings)] == ["resolution.common-largest", "export.defined"]


def test_traits_are_the_options_that_are_not_everyday():
    links = ["-shared -z now a-b.o", "-pie -L. -la --defsym=a=b"]
    traits = traits_of(links, ["__thread int x;", ".comm y,1"])
    assert traits == {"-shared", "-z now", "--defsym", "tls", "common"}


def test_each_linker_gets_a_folder_of_its_own_inside_the_one_that_was_named(tmp_path):
    folders = folders_for(["ld.mold", "../ld", "./ld", ".."], tmp_path)
    assert folders == [tmp_path / name for name in ("ld.mold", "ld-2", "ld-3", "linker")]


def test_saving_replaces_nothing(tmp_path):
    (tmp_path / "x.yaml").write_text("mine")
    (tmp_path / "x-2.yaml").symlink_to(tmp_path / "elsewhere")
    assert save("new", tmp_path, "x") == save("new", tmp_path, "x") == tmp_path / "x-3.yaml"
    assert (tmp_path / "x.yaml").read_text() == "mine"
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize(("refused", "count"), [("*main.o*", 1), ("*--fatal-warnings*main.o*", 0)])
def test_an_excuse_covers_only_the_refusal_that_it_explains(shop, refused, count):
    target = target_for(
        script(shop, f'case "$*" in {refused}) exit 1;; esac; exec ld "$@"'), shop.folder
    )
    inputs, settings = [defining("a", "fn1", "a")], Settings(("--fatal-warnings",))
    trial = target.try_one(using(Use("fn1"), inputs=inputs, settings=settings))
    assert [finding.rule for finding in trial.findings] == ["link.sound-link-succeeds"] * count
