"""Each CPU's snippets do what the generator takes them to do."""

from dataclasses import replace

import pytest

from fuzzing import CPUS, target_for
from linkspec.generate.contents import fragments_of, places_of
from linkspec.generate.scenario import Definition, File, Fragment, Input, Scenario, Sort, Use
from linkspec.generate.shrink import simpler
from linkspec.generate.snippets import Reach, snippets_of
from linkspec.run.cpu import RuntimeCpu
from linkspec.run.native import qemu

TAGS = {"fn": "f", "var": "v", "tls": "t", "abs": "1"}


@pytest.fixture(scope="module", params=CPUS)
def model(request, tmp_path_factory):
    return target_for("model", tmp_path_factory.mktemp("model"), request.param)


@pytest.fixture
def cpu(model):
    return snippets_of(model.probes.compiler.arch_name)


def using(cpu, uses, definitions, fragments=()):
    """With a library, so that there is a loader to set up TLS and to call resolvers."""
    inputs = Input((File("a", tuple(definitions), (), fragments),)), Input((File("b"),), "library")
    return Scenario(File("main", uses=tuple(uses)), inputs, shows_tags=True, arch=cpu.name)


def written(target, scenario):
    outcome = target.try_one(scenario)
    assert (outcome.findings, outcome.ending) == ((), "ran")
    return outcome.document["run"]["stdout"]


def test_every_way_reaches_its_definitions_tag(model, cpu):
    uses = [
        Use(f"{sort}1", key, addend=8 * (sort is Sort.VARIABLE))
        for key, way in cpu.ways.items()
        for sort in way.sorts
        if sort and way.gives != "nothing" and (key, sort) != ("got-large", Sort.ABSOLUTE)
    ]
    definitions = [Definition(f"{sort}1", tag) for sort, tag in TAGS.items()]
    assert written(model, using(cpu, uses, definitions)) == "".join(TAGS[u.name[:-1]] for u in uses)


def test_every_way_that_gives_nothing_links(model, cpu):
    silent = {key: way for key, way in cpu.ways.items() if way.gives == "nothing"}
    uses = [Use(f"{way.sorts[0]}1", key) for key, way in silent.items()]
    definitions = [Definition(f"{sort}1", tag, align=8, value=8) for sort, tag in TAGS.items()]
    outcome = model.try_one(using(cpu, uses, definitions))
    assert outcome.findings == ()
    assert outcome.ending in ("ran", "audited")


def test_an_ifunc_and_a_missing_name_show_what_they_should(model, cpu):
    uses = [Use("fn1"), Use("fn1", "got"), Use("var1", weak=True)]
    assert written(model, using(cpu, uses, [Definition("fn1", "z", is_indirect=True)])) == "zz "


def test_every_place_and_fragment_assembles_and_links(model, cpu):
    placed = [(sort, place) for sort, places in places_of(cpu.name).items() for place in places]
    definitions = [Definition(f"{s}{n}", "x", place=place) for n, (s, place) in enumerate(placed)]
    kinds = enumerate(fragments_of(cpu.name))
    fragments = tuple(Fragment(kind, chr(ord("a") + n % 26)) for n, kind in kinds)
    scenario = using(cpu, (Use(d.name) for d in definitions), definitions, fragments)
    tags = "".join(" x"["zeros" not in place] for _, place in placed)
    assert written(model, replace(scenario, output="pie")) == tags


def test_every_theme_names_what_there_is(cpu):
    places = {place for each in places_of(cpu.name).values() for place in each}
    for theme in cpu.all_themes.values():
        assert set(theme.ways) <= set(cpu.ways)
        assert set(theme.fragments) <= set(fragments_of(cpu.name))
        assert set(theme.places) <= places


def test_every_sort_has_a_way_that_is_always_sound_and_one_that_is_not(cpu):
    for sort in Sort:
        ways = [way for way in cpu.ways.values() if sort in way.sorts and way.odds != "rare"]
        assert {way.reach is Reach.ANY for way in ways} == {True, False}


def test_without_qemu_a_program_runs_in_the_emulator(model, cpu, monkeypatch):
    monkeypatch.setattr(qemu, "obstacle", lambda *_, **__: "there is none")
    assert written(model, using(cpu, [Use("fn1")], [Definition("fn1", "a")])) == "a"


def test_without_ld_so_the_models_loader_serves_every_way_to_tls(model, cpu, monkeypatch):
    monkeypatch.setattr(RuntimeCpu, "lacks_loader_of", lambda *_: True)
    uses = [
        Use("tls1", k) for k, way in cpu.ways.items() if way.to == "tls" and way.gives != "nothing"
    ]
    assert written(model, using(cpu, uses, [Definition("tls1", "t")])) == "t" * len(uses)


def test_shrinking_keeps_the_cpu(cpu):
    scenario = using(cpu, [Use("fn1")], [Definition("fn1", "a")])
    assert {each.arch for each in simpler(scenario)} == {cpu.name}
