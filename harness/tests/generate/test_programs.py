"""The generator of programs: its features are sound, and a linker is blamed only for its faults."""

from dataclasses import replace
from random import Random

import pytest

from bench import invoke, script
from fuzzing import PATCHABLE, SHOWN_BY, Shown, target_for
from linkmodel.arch import ARCHES
from linkspec.generate.bugs import bugs_of
from linkspec.generate.conditions import holds
from linkspec.generate.programs.draw import draw_program
from linkspec.generate.programs.program import PROGRAM, Module, Part, Program, Unit
from linkspec.generate.programs.steering import Reference, Steering
from linkspec.generate.programs.tables import Feature, Setting, features, settings
from linkspec.generate.trial import try_on_all
from linkspec.suite.suite import Settings, Suite
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.host import gnu_tool

pytestmark = pytest.mark.needs("g++")
SLOW = pytest.mark.campaign

# Only a link with LTO has the fault, so no scenario in assembly can show it.
HIDES_EXPORTS_FROM_LTO = """case "$*" in *-plugin*)
  for word; do shift; case $word in --export-dynamic*) ;; *) set -- "$@" "$word";; esac; done;;
esac; exec ld.bfd "$@" """


@pytest.fixture(scope="module")
def gcc():
    return find_compiler("gcc", ARCHES["x86_64"])


def with_every_feature(compiler, provider, variant=0):
    """Unit `a` is in the program, as is `b`, and unit `c` is in a library."""
    parts = []
    for number, (name, feature) in enumerate(features().items(), 1):
        variants = tuple(list(axis)[variant % len(axis)] for axis in feature.variants)
        if feature.odds == 1 or variant:
            parts.append(Part(name, number, "a", provider, "", variants))
    main, library = Module(PROGRAM, units=(Unit("a"), Unit("b"))), Module("one", units=(Unit("c"),))
    return Program(compiler, main=main, libraries=(library,), parts=tuple(parts)).valid()


def tried(target, program):
    [(trial,)] = try_on_all([target], program)
    return trial


def test_the_features_pass_their_own_checks_within_a_module_and_across_two(gcc, tmp_path):
    target, used = target_for("ld.bfd", tmp_path), set()
    for provider in "bc":
        trial = tried(target, with_every_feature(gcc, provider))
        assert (trial.ending, trial.findings) == ("ran", ()), trial.why
        used |= {part.name for part in trial.scenario.parts}
    assert features().keys() - used == {"vector-calls", "interworking", "standard-library"}
    assert Reference("R_X86_64_PC32", "preemptible copied variable in a shared library") in set(
        trial.references[PROGRAM]
    )


def test_every_feature_and_setting_is_drawn(gcc):
    programs = [draw_program(Random(seed), gcc) for seed in range(60)]
    drawn = {part.name for program in programs for part in program.parts}
    assert len(drawn) >= len(features()) - 4
    options = {option for program in programs for option in program.options}
    assert len(options) > len(settings("link")) / 2
    assert all(program.valid() == program for program in programs)


def test_a_feature_or_a_variant_is_left_out_where_its_condition_fails(gcc):
    library = Module("one", units=(Unit("a"),))
    part = Part("variable", 1, provider="a", variants=("hidden", "zeros"))
    program = Program(gcc, libraries=(library,), parts=(part,))
    assert program.valid().parts == (replace(part, variants=("zeros",)),)
    symbolic = replace(program, libraries=(replace(library, options=("-Bsymbolic",)),))
    assert symbolic.valid() == Program(gcc)


@pytest.mark.parametrize(
    ("condition", "is_met"),
    [("", True), ("a b", True), ("a c", False), ("c|b", True), ("!c|b", False), ("c or a", True)],
)
def test_conditions(condition, is_met):
    assert holds(condition, {"a", "b"}) == is_met


def test_what_the_toolchain_lacks_is_left_out(gcc, shop, monkeypatch):
    monkeypatch.setitem(settings("program"), "-fno-such-flag", Setting())
    monkeypatch.setitem(settings("program"), "-lmissing", Setting(has_runtime=True))
    main = Module(PROGRAM, options=("--icf=all", "-z now"))
    program = Program(gcc, ("-fno-such-flag", "-lmissing"), main, parts=(Part("wrap", 1),))
    limited = script(shop, 'case "$*" in *--icf*|*--wrap*) exit 1;; esac; exec ld "$@"')
    fitted = target_for(limited, shop.folder).fitted(program)
    assert fitted == Program(gcc, main=Module(PROGRAM, options=("-z now",)))


@pytest.mark.parametrize(
    ("check", "why"), [("assert(0);\n", "fails its own checks"), ("oops\n", "does not compile")]
)
def test_a_faulty_feature_is_not_held_against_the_linker(gcc, tmp_path, monkeypatch, check, why):
    monkeypatch.setitem(features(), "faulty", Feature(about="It is wrong.", check=check))
    trial = tried(target_for("ld.bfd", tmp_path), Program(gcc, parts=(Part("faulty", 1),)))
    assert (trial.ending, trial.findings) == ("unsound", ())
    assert why in trial.why


def test_a_failing_run_counts_if_another_linker_makes_the_program_work(gcc, shop):
    """The output is right, so the audit sees nothing. The loader then trips over the stray file."""
    littering = script(shop, 'ld "$@" && echo > libc.so.6')
    trial = tried(target_for(littering, shop.folder), Program(gcc, parts=(Part("strings", 1),)))
    assert [finding.rule for finding in trial.findings] == ["load.behaviour"]


def test_a_fault_of_lto_is_shrunk_to_a_spec_that_fails_only_that_linker(gcc, shop, monkeypatch):
    parts = (Part("strings", 1), Part("dlsym", 2, "a"))
    main = Module(PROGRAM, units=(Unit("a", flags=("-O2",)),))
    monkeypatch.setattr(Steering, "draw", lambda *_: Program(gcc, ("-flto",), main, parts=parts))
    monkeypatch.setattr("linkspec.toolchain.installed.other_linkers", lambda *_: [])
    faulty, out = script(shop, HIDES_EXPORTS_FROM_LTO), shop / "out"
    done = invoke("fuzz", "--programs", "--linker", faulty, "--scenarios", 1, "--out", out, "-j1")
    assert done.exit_code == 1, done.output
    assert "Covered " in done.output
    (saved,) = out.iterdir()
    assert "lto: gcc" in saved.read_text()
    assert not {"strings", "-O2"} & set(saved.read_text().replace("_", " ").split())
    assert invoke("run", saved, "--linker", faulty).exit_code == 1
    assert invoke("run", saved, "--linker", "ld.bfd").exit_code == 0


def case(linker, shown, *more, marks=()):
    tools = pytest.mark.needs(linker, shown.cc, gnu_tool("g++", ARCHES[shown.arch]))
    name = "-".join([linker, *(more or [shown.features, shown.options])])
    return pytest.param(linker, shown, *more, marks=[tools, *marks], id=name)


@pytest.mark.parametrize(
    ("linker", "shown"),
    [
        case("ld.lld-22", Shown("local-ifunc", "--emit-relocs")),
        case("ld.bfd", Shown("variable", "-r", "-g3")),
        case(
            "ld.bfd-2.46",
            Shown("local-ifunc", "-T layout.ld", "-Wa,--gsframe", cc="gcc-15"),
            marks=[SLOW],
        ),
        case("ld.lld-22", Shown("strings", "--icf=all", PATCHABLE)),
        case("ld.lld-22", Shown("local-ifunc", "-z retpolineplt", "-fno-plt")),
        case("ld.mold-2.40", Shown("small-variables", "-r", "-O3", "riscv64")),
        case("ld.mold-2.40", Shown("strings", "", "-flto", "i386", kind="-pie"), marks=[SLOW]),
        case("ld.bfd", Shown("", "--hash-style=sysv;-O1", kind="-static -pie"), marks=[SLOW]),
        case("ld.lld-22", Shown("", "--icf=all", kind="-static"), marks=[SLOW]),
    ],
)
def test_a_program_that_once_drew_a_false_alarm_or_was_partial_passes(tmp_path, linker, shown):
    target = target_for(linker, tmp_path, shown.arch, shown.cc)
    trial = tried(target, program := shown.program(target.probes.compiler))
    assert (trial.ending, trial.why, trial.findings) == ("ran", "", ())
    assert (trial.scenario.options, trial.scenario.parts) == (program.options, program.parts)


def command_for(linker, shown):
    newest = {"bfd": "ld.bfd-2.46", "lld": "ld.lld-22", "mold": "ld.mold-2.40"}
    return "ld.bfd" if linker == "bfd" and shown.arch != "x86_64" else newest[linker]


@pytest.mark.parametrize(
    ("linker", "shown", "bug"),
    [
        case(command_for(linker, shown), shown, bug, marks=[SLOW] if "resolver" not in bug else [])
        for (linker, bug), shown in SHOWN_BY.items()
    ],
)
def test_each_known_bug_explains_a_finding_of_its_own_program(tmp_path, linker, shown, bug):
    target = target_for(linker, tmp_path, shown.arch, shown.cc)
    target.bugs = bugs_of(
        Suite(Settings([linker], shown.cc, shown.arch), tmp_path).toolchains[linker]
    )
    trial = tried(target, shown.program(target.probes.compiler))
    assert bug in trial.known.values(), (trial.why, trial.findings)


def test_steering_relinks_a_rare_reference_with_options_that_it_has_not_met(gcc):
    rare, first = Reference("R_RARE", "local"), Program(gcc, parts=(Part("strings", 1),))
    steering = Steering(1, gcc)
    steering.record(first, {PROGRAM: frozenset([rare])})
    for number in (1, 3, 5):
        program, before = steering.draw(number), steering.count
        assert program.parts == first.parts
        steering.record(program, {PROGRAM: frozenset([rare])})
        assert steering.count >= before + 3
    assert steering.draw(2) == Steering(1, gcc, is_steered=False).draw(2)


@pytest.mark.campaign
@pytest.mark.parametrize(
    "cc", ["gcc", pytest.param("clang-22", marks=pytest.mark.needs("clang-22"))]
)
@pytest.mark.parametrize("arch", ARCHES)
@pytest.mark.needs("ld.lld-22")
def test_every_variant_of_the_programs_is_sound(tmp_path, arch, cc):
    target = target_for("ld.lld-22", tmp_path, arch, cc)
    for variant in range(max(len(axis) for each in features().values() for axis in each.variants)):
        for provider in "bc":
            trial = tried(target, with_every_feature(target.probes.compiler, provider, variant))
            assert trial.ending not in ("unsound", "refused"), trial.why


@pytest.mark.campaign
def test_only_the_programs_find_a_fault_of_lto(shop):
    faulty, options = script(shop, HIDES_EXPORTS_FROM_LTO), ("--seed", 1, "--out", shop / "out")
    invoke("fuzz", "--linker", faulty, "--scenarios", 400, *options)
    assert not list(shop.folder.glob("out/lto.*"))
    invoke("fuzz", "--programs", "--linker", faulty, "--scenarios", 60, "-j1", *options)
    assert list(shop.folder.glob("out/lto.visible*"))
