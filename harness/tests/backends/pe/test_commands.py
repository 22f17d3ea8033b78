"""PE specs through the command line: the choice of tools, faulty linkers, `explain` and `repro`."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

from bench import invoke, run_specs, script
from linkspec.backends.pe import build
from linkspec.backends.pe.audit import audit_image
from linkspec.shipped import SPECS
from linkspec.spec.discover import find_specs
from linkspec.suite import toolchains
from pe_bench import BOTH, GNU, HEAD, LLD, NEEDS_GNU, NEEDS_LLD, RUNS, SAMPLE, judged, sample

CASE = HEAD + SAMPLE + RUNS


def hide(monkeypatch, shop, pattern):
    """A PATH without these programs."""
    (shop / "bin").mkdir()
    for folder in ("/usr/bin", "/bin"):
        for name in os.listdir(folder):
            if not re.search(pattern, name) and not os.path.lexists(shop / "bin" / name):
                (shop / "bin" / name).symlink_to(Path(folder, name))
    monkeypatch.setenv("PATH", str(shop / "bin"))
    find = toolchains.find_llvm_tool  # It also looks in LLVM's own folders.
    for module in (toolchains, build):
        monkeypatch.setattr(
            module, "find_llvm_tool", lambda n: None if re.search(pattern, n) else find(n)
        )


@NEEDS_LLD
@NEEDS_GNU
@pytest.mark.parametrize(
    ("missing", "picked"),
    [("mingw|llvm", LLD), ("clang|lld|llvm", GNU), ("clang", GNU)],
)
def test_the_tools_are_picked_from_what_is_installed(shop, monkeypatch, missing, picked):
    hide(monkeypatch, shop, missing)
    monkeypatch.setenv("LINKSPEC_CACHE", str(shop / "cache"))
    ran = run_specs(shop, CASE)
    assert [(r["linker"], r["verdict"]) for r in ran.results] == [(picked, "pass")], ran.text


@pytest.mark.parametrize(
    ("missing", "named"),
    [("mingw|lld", "lld-link"), pytest.param("mingw|clang", "clang", marks=NEEDS_LLD)],
)
def test_without_tools_it_is_skipped_by_name(shop, monkeypatch, missing, named):
    hide(monkeypatch, shop, missing)
    ran = run_specs(shop, CASE)
    assert (ran.verdicts, named in ran.text) == (["skip"], True), ran.text


@NEEDS_LLD
@pytest.mark.parametrize("linker", ["ld", "model"])
def test_a_linker_for_elf_is_not_judged(shop, linker):
    assert run_specs(shop, CASE, "--linker", linker).verdicts == ["skip"]


def rewording(old, new):
    """A script's body: lld-link, given other arguments for one."""
    change = f'case $a in {old}) set -- "$@" {new} ;; *) set -- "$@" "$a" ;; esac'
    return f'for a; do shift; {change}; done; exec lld-link "$@"'


@NEEDS_LLD
@pytest.mark.parametrize(
    ("spec", "old", "new", "rule"),
    [
        ("delay-load", "/delayload:*", "", "pe.import"),
        ("base-relocations", "/base:*", "$a /fixed", "pe.structure"),
        ("library-members", "parts.lib", "/wholearchive:$a", "archive.needed-member"),
        ("library-on-request", "/include:*", "", "layout.contents"),
        ("duplicate", "other.o", "$a /force:multiple", "resolution.no-duplicates"),
        ("undefined-in-dll", "/dll", "$a /force:unresolved", "resolution.no-undefined"),
        ("export-on-request", "/dll", "$a /export:kept_back", "pe.export"),
        ("export-renamed", "/implib:*", "/implib:other.lib", "pe.import-library"),
        ("common-largest", "large.o", "$a /section:.data,r", "layout.permissions"),
        ("opt-icf", "/opt:ref,icf", "/opt:ref", "load.behaviour"),
    ],
)
def test_a_faulty_linker_is_caught(shop, spec, old, new, rule):
    ran = run_specs(
        shop,
        (SPECS / "pe" / f"{spec}.yaml").read_text(),
        "--linker",
        script(shop, rewording(old, new)),
    )
    assert (ran.verdicts, rule in ran.rules) == (["fail"], True), ran.text


@BOTH
def test_explain_tells_the_story(shop, linker):
    shop.write({"case.yaml": CASE})
    done = invoke("explain", shop / "case.yaml", "--linker", linker)
    story, audit = " ".join(done.output.split()), sample(linker).audits["app.exe"]
    slots = {slot.wanted: hex(slot.address) for slot in audit.slots}
    told = [
        "onward late.late",
        "parts.lib(spare.o) left out",
        "level -> strong.o not weak.o",
        f"a thunk -> {slots[5]} the slot for #5 from lib.dll",
        f"{slots['late']} late from late.dll at its first call",
        "IMAGE_REL_BASED_DIR64",
        f"app.exe {slots['onward']} onward late in late.dll",
        "1 app.exe late lazy late in late.dll",
        "exited with 55",
    ]
    assert (done.exit_code, [each for each in told if each not in story]) == (0, [])


@NEEDS_LLD
@pytest.mark.parametrize(
    ("body", "told"),
    [
        ('lld-link "$@" && case $* in *lib.o*) truncate -s 700 lib.dll ;; esac', "pe.structure"),
        ('case $* in *weak.o*) echo "no luck"; exit 1 ;; esac; exec lld-link "$@"', "no luck"),
    ],
)
def test_explain_goes_as_far_as_the_linker_did(shop, body, told):
    shop.write({"case.yaml": CASE})
    done = invoke("explain", shop / "case.yaml", "--linker", script(shop, body))
    assert ("FAIL" in done.output, told in done.output) == (True, True), done.output


@BOTH
@pytest.mark.needs("llvm-readobj")
def test_repro_makes_the_same_links(shop, linker):
    shop.write({"case.yaml": CASE})
    path = shlex.split(
        invoke("repro", shop / "case.yaml", shop / "the case", "--linker", linker).output
    )[-1]
    done = shop.run([path], check=False, env={"PATH": os.defpath})
    assert (done.returncode, "Symbol: onward" in done.stdout) == (0, True), done.stdout
    audit = sample(linker).audits["app.exe"]
    assert audit_image(audit.plan, (shop / "the case/app.exe").read_bytes()).findings == []
    assert shop.run([path], check=False, env={"PATH": os.defpath, "LD": "false"}).returncode == 1


@pytest.mark.needs("clang", "lld-link-19", "lld-link-22")
@pytest.mark.parametrize(("version", "verdict"), [(19, "xfail"), (22, "pass")])
def test_the_stub_that_lld_mended(shop, version, verdict):
    done = invoke(
        "run",
        SPECS / "pe/delay-load-home-space.yaml",
        "--linker",
        f"lld-link-{version}",
        "--json",
        shop / "r.json",
    )
    assert json.loads((shop / "r.json").read_text())["results"][0]["verdict"] == verdict, (
        done.output
    )


@BOTH
@pytest.mark.campaign
def test_explain_tells_every_shipped_case(linker):
    for case in find_specs([SPECS / "pe"]):
        assert "Traceback" not in invoke("explain", case.path, "--linker", linker).output


@NEEDS_LLD
def test_the_manuals_example_passes(tmp_path):
    (example,) = re.findall(
        r"```yaml\n(.*?)```", (Path(__file__).parents[4] / "docs/pe.md").read_text(), re.S
    )
    result = judged(re.sub(r"(?m)^(title|format):.*\n", "", example), tmp_path)
    assert result.verdict == "pass", result.text
