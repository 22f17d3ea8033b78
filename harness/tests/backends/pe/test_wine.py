"""PE programs under Wine. CI does not install it, as it takes 700 MB."""

import os
from pathlib import Path

import pytest

from bench import script
from linkspec.backends.pe.wine import find_wine
from linkspec.results import Code
from pe_bench import BOTH, NEEDS_LLD, RUNS, SAMPLE, judged

NEEDS_WINE = pytest.mark.needs(find_wine() or "wine64")
FINDS_NTDLL = """\
sources:
  main.c: |
    __declspec(dllimport) void *GetModuleHandleA(const char *);
    int main(void) { return GetModuleHandleA("ntdll.dll") ? 7 : 6; }
run: {exit: 6}
"""


@pytest.mark.campaign
@NEEDS_WINE
@BOTH
def test_wine_agrees_on_a_program_with_every_kind_of_table(tmp_path, linker):
    result = judged(SAMPLE + RUNS, tmp_path, linker)
    assert result.verdict == "pass", result.text
    assert not result.found.seen.messages(Code.UNCONFIRMED_RUN)


@pytest.mark.campaign
@NEEDS_WINE
@NEEDS_LLD
def test_a_spec_that_holds_only_under_the_model_is_an_error(tmp_path):
    result = judged(FINDS_NTDLL, tmp_path)
    assert result.verdict == "error"
    assert "under Wine, app.exe exited with 7" in result.text


@NEEDS_LLD
def test_a_wine_that_runs_nothing_decides_nothing(shop, monkeypatch):
    folder = os.path.dirname(script(shop, "exit 53", "wine64"))
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    result = judged(FINDS_NTDLL, Path(folder))
    assert result.verdict == "pass"
    assert "Wine was not used" in result.found.seen.messages(Code.UNCONFIRMED_RUN)[0]
