"""Linker scripts in the plan and in the model's linker."""

import shlex

import pytest

from linkmodel.formats.errors import FormatError
from linkmodel.formats.script.read import read_script
from linkmodel.formats.script.syntax import Script
from linkmodel.ld import run
from linkmodel.link.emit.phases import link_output
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.symbols import Kind
from scripted import FIRMWARE, build_firmware
from workshop import Workshop


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("firmware"))
    arguments = build_firmware(shop)

    def changed(old="", new=""):
        assert old in FIRMWARE
        shop.write({"app.ld": FIRMWARE.replace(old, new, 1)})
        return shop, arguments

    return changed


def values(shop):
    return {symbol.name: symbol.value for symbol in shop.elf("app").symbols}


def test_the_plan_says_what_goes_where_and_has_no_chosen_address(firmware):
    shop, arguments = firmware()
    plan = shop.plan(f"--gc-sections {arguments}")
    items = next(output for output in plan.script.source.outputs if output.name == ".items")
    assert [m.name for m in plan.script.members(items)] == [".item.a", ".item.b", ".hook"]
    assert {section.name for section in plan.script.discarded} == {".junk", ".eh_frame"}
    assert (plan.symbols["top"].definition.value, plan.symbols["top"].is_constant) == (0x604000, 1)
    assert plan.symbols["first"].definition.kind is Kind.LINKER
    assert plan.errors == plan.permitted_errors == ()


def test_the_model_gives_the_addresses_that_gnu_ld_does(firmware):
    shop, arguments = firmware()
    shop.run(f"ld {arguments}")
    theirs = values(shop)
    said = run(shlex.split(f"-M {arguments}"), shop.folder)
    assert values(shop).items() >= {name: theirs[name] for name in theirs if name}.items()
    assert shop.run("./app", check=False).returncode == 42
    assert "main.o:.junk [script.discard]" in said.stdout
    assert "main.o:.item.a" in said.stdout


@pytest.mark.parametrize(
    ("old", "new", "rule", "is_certain"),
    [
        ("16K", "8K", "script.memory", True),
        ("64K", "0x1040", "script.memory", False),  # Merging may save the day.
        ("< 0x100", "< 0x10", "script.assert", False),
        ("SIZEOF(.rodata)", "LENGTH(ram)", "script.assert", True),
        ("0x602000", "0x600008", "layout.no-overlap", False),
        ("*(.scratch)", "*(.scratch) . = ADDR(.scratch) + 1;", "script.location-counter", False),
    ],
)
def test_what_does_not_fit_is_foreseen_and_refused(firmware, old, new, rule, is_certain):
    shop, arguments = firmware(old, new)
    plan = shop.plan(arguments)
    assert rule in [
        error.rule for error in plan.errors + (() if is_certain else plan.permitted_errors)
    ]
    assert run(shlex.split(arguments), shop.folder).status == 1
    assert shop.run(f"ld {arguments}", check=False).returncode == 1


def test_merging_leaves_an_overflow_in_doubt(firmware):
    shop, arguments = firmware("64K", "0x1040")
    assert shop.plan(arguments).errors == ()


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("MEMORY", "NEW_COMMAND(1) MEMORY", "NEW_COMMAND"),
        ("MEMORY", "OUTPUT_FORMAT(srec) MEMORY", "srec"),
        ("> rom", "> flash", "flash"),
        ("ALIGN(0x1000)", "ALIGN(24)", "power of two"),
        ("ALIGN(0x1000)", "SUBALIGN(first)", "SUBALIGN"),
        ("LOADADDR(.data)", "(" * 2000, "deep"),
        ("LOADADDR(.data)", "1 + " * 2000, "deep"),
        ("LOADADDR(.data)", "$ff", "$ff"),
        ("16K", "LENGTH(ram)", "depend on themselves"),
    ],
)
def test_what_the_model_does_not_understand_is_refused_by_name(firmware, old, new, named):
    shop, arguments = firmware(old, new)
    status, _, said = run(shlex.split(arguments), shop.folder)
    assert (status, "not supported" in said, named in said) == (1, True, True), said


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("MEMORY", "INCLUDE other.ld MEMORY", "cannot find other.ld"),
        ("MEMORY", "INCLUDE app.ld MEMORY", "includes itself"),
        ("SECTIONS", 'REGION_ALIAS("rom", ram) SECTIONS', "declared twice"),
        ("> rom", "> rom :text", "no segment text"),
        ("LOADADDR(.data)", "1 / 0", "division by zero"),
        ("LOADADDR(.data)", "nowhere + 1", "undefined symbol nowhere"),
        ("LOADADDR(.data)", "ADDR(nowhere)", "no section nowhere"),
        ("AT(0x480000)", "AT(0x400000)", "the load addresses of"),
        ("*(.scratch)", "other.o(.scratch)", "cannot find other.o"),
    ],
)
def test_a_wrong_script_is_refused_as_by_gnu_ld(firmware, old, new, words):
    shop, arguments = firmware(old, new)
    status, _, said = run(shlex.split(arguments), shop.folder)
    assert (status, words in said) == (1, True), said
    assert shop.run(f"ld {arguments}", check=False).returncode == 1


def test_the_map_says_where_a_script_is_not_portable(firmware):
    shop, arguments = firmware("unused = .;", "unused = 4;")
    said = run(shlex.split(f"-M {arguments}"), shop.folder).stdout
    assert "app.ld:10: the script is not portable: script-symbol-number is section here" in said
    shop, arguments = firmware()
    assert "not portable" not in run(shlex.split(f"-M {arguments}"), shop.folder).stdout


def test_sections_need_the_option(firmware):
    shop, arguments = firmware()
    with pytest.raises(Unsupported, match="SECTIONS without -T"):
        link_output(shop.plan(arguments.removeprefix("-T")))
    with pytest.raises(LinkFailed, match="cannot find none"):
        shop.plan("-Tnone.ld main.o")


def test_a_script_that_is_cut_short_anywhere_gives_a_clear_error():
    outcomes = set()
    for length in range(len(FIRMWARE)):
        try:
            read_script("s", FIRMWARE[:length].encode(), Script(), None)
            outcomes.add(FIRMWARE[:length].rstrip()[-1:])
        except FormatError:
            pass
    assert outcomes == {"", ")", "}"}
