"""Bugs of released linkers: `linkspec audit` flags each where it is, and nowhere else.

LINKSPEC_MORE_LINKERS adds linkers, separated by colons. A release that a case does not list is
skipped, as nobody has looked whether it has the bug.
"""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
import yaml

from auditing import audit
from linkmodel.arch import ARCHES
from linkspec.toolchain.host import gnu_tool
from workshop import LINKERS

CASES = {
    p.stem: yaml.safe_load(p.read_text())
    for p in sorted((Path(__file__).parents[1] / "known_bugs").glob("*.yaml"))
}
MORE = [name for name in os.environ.get("LINKSPEC_MORE_LINKERS", "").split(":") if name]
RELEASES = {
    "bfd": r"GNU ld .*?(\d+\.\d+)[.\d]*$",
    "gold": r"GNU gold .* (\d+\.\d+)[.\d]*\)",
    "lld": r"LLD (\d+)",
    "mold": r"mold (\d+\.\d+)",
}


@cache
def release(linker):
    line = subprocess.check_output([linker, "--version"], text=True).splitlines()[0]
    matches = ((name, re.search(pattern, line)) for name, pattern in RELEASES.items())
    return next((f"{name}-{match[1]}" for name, match in matches if match), line)


def each_case():
    return [
        pytest.param(case, id=name, marks=pytest.mark.needs(case["prepare"][0].split()[0]))
        for name, case in CASES.items()
    ]


def audited(shop, case, linker):
    shop.write(case["sources"])
    for command in case["prepare"]:
        shop.run(command)
    (result,) = audit(shop, f"--linker {linker} -- {case['link']}").results
    return result


@pytest.mark.parametrize("linker", [*LINKERS, *MORE])
@pytest.mark.parametrize("case", each_case())
def test_a_bug_is_flagged_exactly_where_it_is(shop, case, linker):
    if "cpu" in case and linker in ("ld.bfd", "ld.gold"):  # These are built for one CPU.
        linker = gnu_tool(linker, ARCHES[case["cpu"]])
        if not shutil.which(linker):
            pytest.skip(f"there is no {linker}")
    if release(linker) in case["has_bug"]:
        result = audited(shop, case, linker)
        assert result["verdict"] == "fail"
        assert {finding["rule"] for finding in result["findings"]} & set(case["rules"])
    elif release(linker) in case["is_right"]:
        result = audited(shop, case, linker)
        assert (result["verdict"], result["findings"]) == ("pass", [])
    elif release(linker) in case.get("lacks_option", ()):
        assert audited(shop, case, linker)["verdict"] == "skip"
    else:
        pytest.skip(f"the case says nothing of {release(linker)}")
