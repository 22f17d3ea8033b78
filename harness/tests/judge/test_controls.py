"""What control links, and the model's own link, may and may not excuse."""

import json

import pytest

from auditing import audit
from bench import WEAK_THEN_STRONG, run_specs, script
from linkspec.judge import case
from linkspec.results import Finding, summary_of

STACK_NOTE = '\n.section .note.GNU-stack, "", @progbits\n'
SOURCES = {
    "begin.s": ".globl _start\n_start: call f" + STACK_NOTE,
    "f.s": ".globl f\nf: ret\n.size f, 1" + STACK_NOTE,
    "size.s": ".globl size\n.data\nsize: .long f@SIZE\n.quad f" + STACK_NOTE,
    "user.s": ".data\n.quad size" + STACK_NOTE,
}
# Refuses any link with an R_X86_64_SIZE32 among its inputs, as a linker may.
NO_SIZES = """for a; do case $a in *.o|*.a) readelf -r $a | grep -q SIZE32 && exit 1;; esac; done
exec ld "$@" """
NO_ARCHIVES = 'case "$*" in *.a*) exit 1;; esac; exec ld "$@"'
EXCUSED = {
    "a relocation": "begin.o size.o libf.a",
    "a relocation in a member": "begin.o user.o libsize.a libf.a",
    "absolute paths": "$PWD/begin.o $PWD/size.o -L $PWD -l:libf.a",
    "a missing entry symbol": "-e nowhere -u f libf.a",
    "--fatal-warnings": "begin.o libf.a --fatal-warnings",
    "an unknown option": "begin.o libf.a --traditional-format",
}


@pytest.fixture
def inputs(shop):
    shop.compile(SOURCES)
    shop.run("ar rcs libf.a f.o")
    shop.run("ar rcs libsize.a size.o")
    return shop


def audited(shop, body, arguments):
    """The build deletes its inputs, as a compiler's driver does."""
    build = f"ld {arguments} -o $PWD/app -Map=$PWD/map; rm *.o *.a"
    return audit(shop, f"--linker {script(shop, body)} -- sh -c '{build}'")


@pytest.mark.parametrize("excuse", EXCUSED)
def test_an_excuse_does_not_cover_a_refusal_that_it_does_not_explain(inputs, excuse):
    done = audited(inputs, NO_ARCHIVES, EXCUSED[excuse])
    assert (done.status, done.rules) == (1, ["link.sound-link-succeeds"]), done.text
    assert "a control link is refused too" in done.text


@pytest.mark.parametrize("excuse", [name for name in EXCUSED if "size" in EXCUSED[name]])
def test_a_permitted_refusal_is_a_skip(inputs, excuse):
    done = audited(inputs, NO_SIZES, EXCUSED[excuse])
    assert (done.status, done.verdicts) == (3, {"app": "skip"}), done.text
    assert done.results[0]["causes"][0]["code"] == "permitted-refusal"
    # The control link succeeded, and wrote nothing where the build would have.
    assert not (inputs / "app").exists()
    assert not (inputs / "map").exists()


def test_a_linker_need_not_take_the_option_that_a_control_adds(inputs):
    body = 'case "$*" in *"-e 0"*|*nowhere*) exit 1;; esac; exec ld "$@"'
    assert audited(inputs, body, "-e nowhere f.o").verdicts == {"app": "skip"}


@pytest.mark.parametrize(("body", "verdict"), [(NO_ARCHIVES, "fail"), (NO_SIZES, "skip")])
def test_a_spec_is_held_to_the_same_control(shop, body, verdict):
    spec = {"title": "t", "runtime": "none", "sources": SOURCES}
    spec["link"] = {"libf.a": "f.o", "app": "begin.o size.o libf.a"}
    ran = run_specs(shop, json.dumps(spec), "--linker", script(shop, body))
    assert ran.verdicts == [verdict]
    assert ("a control link is refused too" in ran.text) == (verdict == "fail")


def test_an_unknown_option_excuses_only_what_goes_away_without_it(inputs):
    arguments = "begin.o f.o --traditional-format"
    inputs.run("mkdir kept")
    inputs.run("cp begin.o f.o libf.a kept")
    always = audited(inputs, 'exec ld "$@" -e f', arguments)
    assert (always.status, always.rules) == (1, ["structure.entry"])
    inputs.run("cp -r kept/. .")
    done = audited(
        inputs, 'case "$*" in *traditional*) set -- "$@" -e f;; esac; exec ld "$@"', arguments
    )
    assert (done.status, done.verdicts) == (3, {"app": "partial"})
    assert "not blamed: structure.entry" in done.text


TLS_MISMATCH = """\
title: A thread-local variable is no ordinary one
sources:
  main.c: "extern int n; int main(void) { return n; }"
  n.c: "__thread int n = 1;"
"""


def test_a_spec_can_demand_an_error_where_no_output_could_be_right(shop):
    spec = TLS_MISMATCH + "expect: {app: {error: {kind: tls-mismatch}}}"
    assert run_specs(shop, spec, "--linker", "ld", "--linker", "model").verdicts == ["pass"] * 2
    accepts = script(shop, 'ld "$@" || { echo > "$2"; }')
    ran = run_specs(shop, spec, "--linker", accepts)
    assert (ran.verdicts, ran.rules) == (["fail"], ["resolution.tls-matches"])
    assert run_specs(shop, TLS_MISMATCH).verdicts == ["skip"]


@pytest.mark.parametrize(
    ("own", "verdict"), [("-soname=other", "fail"), ("-soname=wrong", "error")]
)
def test_the_models_finding_cancels_only_the_same_finding(shop, monkeypatch, own, verdict):
    """Both write a wrong DT_SONAME, under one rule."""

    class Faulty(case.ModelLinker):
        def link(self, arguments, folder):
            return super().link([*arguments, own], folder)

    monkeypatch.setattr(case, "ModelLinker", Faulty)
    spec = WEAK_THEN_STRONG + "link: {libx.so: -shared -soname=right strong.o}"
    ran = run_specs(shop, spec, "--linker", script(shop, 'exec ld "$@" -soname=wrong'))
    assert (ran.verdicts, ran.rules) == ([verdict], ["library.soname"])


def test_a_finding_is_cancelled_only_if_all_of_its_instances_are():
    def at(rule, *sites):
        return summary_of([Finding(rule, "wrong", subject=site) for site in sites])

    assert at("r", "a", "b").is_among([at("r", "b"), at("r", "a", "c")])
    assert not at("r", "a", "b").is_among([at("r", "a"), at("other", "b")])


@pytest.mark.parametrize("mode", ["-pie", "-static", "-shared", "-r"])
def test_a_drivers_link_can_be_repeated(shop, mode):
    """Its objects are gone by then, and it has a plugin, scripts and the system's libraries."""
    shop.write({"main.c": "int main(void) { return 0; }", "all.map": "{ global: *; };"})
    build = f"gcc -fPIC {mode} main.c -Wl,--version-script=all.map,--fatal-warnings -o app"
    for pattern, verdict in (("*--fatal-warnings*", "skip"), ("*", "fail")):
        body = f'case "$*" in *"-o app"{pattern}) exit 1;; esac; exec ld "$@"'
        done = audit(shop, f"--cc none --linker {script(shop, body)} -- {build}")
        assert done.verdicts == {"app": verdict}, done.text
