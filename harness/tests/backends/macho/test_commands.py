"""Mach-O specs through the command line: the choice of tools, faulty linkers, explain and repro."""

import glob
import os
import shlex
import shutil
from types import SimpleNamespace

import pytest

from bench import invoke, run_specs, script
from linkspec.backends.macho.audit import audit_image
from linkspec.shipped import SPECS
from linkspec.spec.discover import find_specs
from linkspec.toolchain import host
from macho_bench import CPUS, HEAD, LLD, NEEDS, RUNS, sample, sample_text

pytestmark = NEEDS
CASE = HEAD + sample_text("-no_fixup_chains -no_adhoc_codesign") + RUNS


def only(monkeypatch, shop, *programs):
    """Nothing else is installed."""
    (shop / "bin").mkdir()
    for name in programs:
        (shop / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(shop / "bin"))
    on_path = SimpleNamespace(  # Without LLVM's own folders.
        escape=glob.escape, glob=lambda pattern: [] if "/llvm-" in pattern else glob.glob(pattern)
    )
    monkeypatch.setattr(host, "glob", on_path)


@pytest.mark.needs("ld64.lld-14")
def test_debians_clang_and_lld_are_enough(shop, monkeypatch):
    only(monkeypatch, shop, "clang", "ld64.lld-14")
    ran = run_specs(shop, HEAD + sample_text() + RUNS)
    results = {(r["linker"], r["arch"], r["verdict"]) for r in ran.results}
    assert results == {("ld64.lld-14", cpu, "pass") for cpu in CPUS}, ran.text


@pytest.mark.parametrize(("there", "named"), [("clang", "ld64.lld"), (LLD, "clang")])
def test_without_a_tool_it_is_skipped_by_name(shop, monkeypatch, there, named):
    only(monkeypatch, shop, there)
    ran = run_specs(shop, CASE)
    assert (set(ran.verdicts), named in ran.text) == ({"skip"}, True), ran.text


@pytest.mark.parametrize("linker", ["ld", "model"])
def test_a_linker_for_elf_is_not_judged(shop, linker):
    assert set(run_specs(shop, CASE, "--linker", linker).verdicts) == {"skip"}


def rewording(old, new):
    """A script's body: ld64.lld, given other arguments for one."""
    swap = f'case $a in {old}) set -- "$@" {new} ;; *) set -- "$@" "$a" ;; esac'
    return f'for a; do shift; {swap}; done; exec {LLD} "$@"'


@pytest.mark.parametrize(
    ("spec", "old", "new", "rule"),
    [
        (
            "first-weak-wins",
            "[mo]*.o",
            "$([ $a = main.o ] && echo other.o || echo main.o)",
            "macho.first-weak-wins",
        ),
        ("archive-members", "libparts.a", "-force_load $a", "archive.needed-member"),
        ("duplicate", "other.o", "", "resolution.no-duplicates"),
        ("two-level-namespace", "user.o", "$a libone.dylib", "macho.two-level-namespace"),
        ("lazy-pointer", "libwork.dylib", "$a", None),
        ("lazy-pointer", "main.o", "$a -weak_library", "macho.weak-import"),
        ("lazy-pointer", "lib.o", "$a -unexported_symbol _rare", "macho.exports"),
        ("lazy-pointer", "lib.o", "$a -install_name other", "macho.install-name"),
        ("no-chains", "-no_fixup_chains", "-fixup_chains", "macho.chained-fixups"),
        ("chained-fixups", "-fixup_chains", "-no_fixup_chains", "macho.chained-fixups"),
        ("reexport", "-reexport_library", "", "macho.dylibs"),
        ("entry", "_begin", "_main", "structure.entry"),
        ("dead-strip", "-dead_strip", "", "layout.contents"),
        ("rebase", "main.o", "$a -no_adhoc_codesign", "macho.code-signature"),
        ("own-section", "main.o", "$a -rename_section __PLUGINS __list A b", "macho.structure"),
    ],
)
def test_a_faulty_linker_is_caught(shop, spec, old, new, rule):
    text, linker = (SPECS / f"macho/{spec}.yaml").read_text(), script(shop, rewording(old, new))
    ran = run_specs(shop, text, "--linker", linker, "--arch", "aarch64")
    assert ran.verdicts == ["fail" if rule else "pass"], ran.text
    assert rule is None or rule in ran.rules, ran.text


@pytest.mark.parametrize("cpu", CPUS)
def test_explain_tells_the_story(shop, cpu):
    rebind = "run: {rebind: [{at: leave _work, slot: _greet, to: _fake}]}"
    shop.write({"case.yaml": CASE.replace(RUNS, rebind)})
    done = invoke("explain", shop / "case.yaml", "--linker", LLD, "--arch", cpu)
    story = " ".join(done.output.split())
    image = sample(cpu).audits["app"].layout.image
    (slot,) = (hex(lazy.address) for lazy in image.lazy_binds if lazy.name == "_greet")
    told = [
        "libparts.a(spare.o) left out",
        "_level -> strong.o (strong) not weak.o (weak)",
        f"slot {slot} -> _greet from libgreet.dylib, lazily",
        f"__la_symbol_ptr {slot}",
        f"app {slot} _greet lazy",
        "1 app _greet lazy _greet in libgreet.dylib",
        f"app {slot} _greet _fake in app",
        "exited with 51",
    ]
    assert (done.exit_code, [each for each in told if each not in story]) == (0, [])


@pytest.mark.needs("llvm-objdump", "llvm-ar")
def test_repro_makes_the_same_links(shop):
    shop.write({"case.yaml": CASE})
    options = ("--linker", LLD, "--arch", "aarch64")
    path = shlex.split(invoke("repro", shop / "case.yaml", shop / "the case", *options).output)[-1]
    done = shop.run([path], check=False, env={"PATH": os.defpath})
    assert (done.returncode, "Lazy bind table" in done.stdout) == (0, True), done.stdout
    plan = sample("aarch64").plans["app"]
    assert audit_image(plan, (shop / "the case/app").read_bytes()).findings == []


@pytest.mark.campaign
def test_explain_tells_every_shipped_case():
    for case in find_specs([SPECS / "macho"]):
        told = invoke("explain", case.path, "--linker", LLD).output
        assert "Link " in told or "SKIP" in told, case.id
