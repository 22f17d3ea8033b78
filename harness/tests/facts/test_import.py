"""LIEF takes longer to import than a case takes to run, so only a fact about a table imports it."""

import re
import sys

import pytest

from bench import LINKSPEC, RESOLVES, WEAK_THEN_STRONG

WITHOUT_TABLES = WEAK_THEN_STRONG + (
    "expect: {app: {header: {type: exec}, segments: [{flags: RWX, absent: true}], lacks: motto}}"
)
WITH_TABLES = WEAK_THEN_STRONG + "expect: {app: {symbols: {level: {bind: global}}}}"


def imports(shop, *words):
    """Those of every process, as each worker inherits the option."""
    done = shop.run([sys.executable, "-X", "importtime", *LINKSPEC[1:], *words])
    return re.findall(r"\| +(\S+)$", done.stderr, re.MULTILINE)


@pytest.mark.parametrize(("text", "count"), [(WITHOUT_TABLES, 0), (WITH_TABLES, 1)])
@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
def test_a_run_imports_lief_once_and_only_if_it_must(shop, text, count, jobs):
    shop.write({"a.yaml": text, "b.yaml": text, "c.yaml": RESOLVES})
    assert (
        imports(shop, "run", "--fresh", jobs, "a.yaml", "b.yaml", "c.yaml").count("lief") == count
    )


PROBE_ALL_BUT_SCRIPTS = """
import sys
from linkmodel.arch.x86_64 import X86_64
from linkmodel.link.variance.dialect import CHOICES
from linkspec.judge.probe import probe
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.linker import find_linker

linker, compiler = find_linker("ld"), find_compiler("gcc", X86_64)
for choice in CHOICES:
    if not choice.startswith("script-") and CHOICES[choice].arch is None:
        probe(choice, linker, compiler)
        assert "lief" not in sys.modules, choice
assert "linkspec.facts.elf" in sys.modules
"""


def test_only_a_probe_of_scripts_imports_lief(shop):
    done = shop.run([sys.executable, "-c", PROBE_ALL_BUT_SCRIPTS], check=False)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("command", ["gcc main.o", "gcc main.o -o a && gcc main.o -o b"])
def test_an_audit_of_c_does_not_import_lief(shop, command):
    shop.compile({"main.c": "int main(void) { return 0; }"}, "-fPIE")
    assert "lief" not in imports(shop, "audit", "-j2", "--", "sh", "-c", command)
