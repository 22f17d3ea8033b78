"""The catalogue of exemptions agrees with the source, and with what real linkers need."""

import ast
import json
from pathlib import Path

import pytest

import linkspec
from bench import invoke
from crossing import on
from linkspec.backends.elf.audit.script_allowances import _OF_LOADING
from linkspec.backends.elf.audit.tally import Fault, summarise
from linkspec.results import Code
from linkspec.rules import RULES
from linkspec.rules_page import exemptions_page, load_exemptions
from linkspec.shipped import SPECS

EXEMPTIONS = load_exemptions()
SOURCE = Path(linkspec.__file__).parent
# These outputs also have something that the audit cannot check.
PARTIAL = ("ctors-converted-early", "absolute-export-counts-from-header")


def case(name, linker):
    entry = EXEMPTIONS[name]
    if entry["spec"].startswith(("macho/", "pe/")):
        mark = pytest.mark.needs(
            linker, linker.removesuffix("ld") + "gcc" if "mingw" in linker else "clang"
        )
    else:
        tools = {"model": (), "ld.bfd": ("ld",)}.get(linker, (linker,))
        mark = on(entry.get("arch", "x86_64"), *tools)
    return pytest.param(name, linker, marks=mark)


def run(shop, name, linker):
    entry, report = EXEMPTIONS[name], shop / "report.json"
    file, plus, variants = entry["spec"].partition("+")
    options = "--linker", linker, "--arch", entry.get("arch", "x86_64"), "--json", report
    invoke("run", SPECS / f"{file}.yaml{plus}{variants}", "-j1", "--fresh", *options)
    (result,) = json.loads(report.read_text())["results"]
    return result


def test_the_source_and_the_catalogue_have_the_same_ids():
    used = set(_OF_LOADING.values())  # The one table of them.
    for path in SOURCE.rglob("*.py"):
        text = path.read_text()
        assert "Code.EXEMPTION" not in text or path.name in ("results.py", "result.py"), path
        if "exempt(" not in text or path.name == "tally.py":
            continue
        for call in (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)):
            if ast.unparse(call.func).rpartition(".")[2] == "exempt":
                is_from_table = path.name == "script_allowances.py" and isinstance(
                    call.args[0], ast.Name
                )
                if not is_from_table:
                    used.add(ast.literal_eval(call.args[0]))
    assert used == set(EXEMPTIONS)


def test_each_entry_is_complete():
    for name, entry in EXEMPTIONS.items():
        assert entry.keys() - {"arch"} == {"rules", "reason", "source", "linkers", "spec"}, name
        assert all(entry.values()), name
        assert set(entry["rules"]) <= set(RULES), name
        assert set(entry["linkers"]) - {"model"}, name


def test_the_page_is_current():
    page = (Path(__file__).parents[3] / "docs/reference/exemptions.md").read_text()
    command = "python -m linkspec.rules_page exemptions > docs/reference/exemptions.md"
    assert exemptions_page() == page, f"run: {command}"


@pytest.mark.parametrize(
    ("name", "linker"),
    [case(name, linker) for name, entry in EXEMPTIONS.items() for linker in entry["linkers"]],
)
def test_each_linker_of_an_entry_needs_it_and_passes(shop, name, linker):
    result = run(shop, name, linker)
    assert result["verdict"] == ("partial" if name in PARTIAL else "pass"), result
    assert name in result["exemptions"]
    starts = [f"exemption {name}: {rule}: " for rule in EXEMPTIONS[name]["rules"]]
    assert any(start in note for start in starts for note in result["notes"]), result["notes"]


@pytest.mark.parametrize(
    ("name", "linker"),
    [
        case(name, "model")
        for name, entry in EXEMPTIONS.items()
        if not entry["spec"].startswith(("macho/", "pe/", "lto/"))
        if "model" not in entry["linkers"]
    ],
)
def test_the_model_needs_no_exemption_for_a_real_linkers_quirk(shop, name, linker):
    result = run(shop, name, linker)
    assert (result["verdict"], result["exemptions"]) == ("pass", [])


def test_an_exemption_covers_only_the_faults_that_meet_its_condition():
    faults = [Fault("table.symbols", "type", name).exempt("id", when=name != "b") for name in "abc"]
    seen = summarise(faults)
    assert [(finding.message, finding.details) for finding in seen.findings] == [("b", ())]
    assert [(reason.code, reason.subject, reason.message) for reason in seen.reasons] == [
        (Code.EXEMPTION, "id", "exemption id: table.symbols: a, and 1 more like it")
    ]
