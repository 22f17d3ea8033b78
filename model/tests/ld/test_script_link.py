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
        ("MEMORY", "PHDRS { text PT_LOAD; } MEMORY", "PHDRS"),
        ("MEMORY", "INCLUDE other.ld MEMORY", "INCLUDE"),
        ("MEMORY", "INSERT AFTER .text; MEMORY", "INSERT"),
        ("MEMORY", 'REGION_ALIAS("code", rom) MEMORY', "REGION_ALIAS"),
        ("MEMORY", "OUTPUT_FORMAT(binary) MEMORY", "binary"),
        ("  .text :", "  OVERLAY : { .a { *(.a) } } .text :", "OVERLAY"),
        ("ALIGN(0x1000)", "SUBALIGN(4)", "SUBALIGN"),
        ("(NOLOAD)", "(COPY)", "COPY"),
        ("> rom", "> rom =0x90", "fill"),
        ("> rom", "", "attributes"),
        ("> rom", "> flash", "flash"),
        ("LONG(0x01020304)", "FILL(1)", "FILL"),
        ("LONG(0x01020304)", "LONG(first & 3)", "applies &"),
        ("LOADADDR(.data)", "DATA_SEGMENT_END(.)", "DATA_SEGMENT_END"),
        ("LOADADDR(.data)", "SIZEOF(.nowhere)", "SIZEOF(.nowhere)"),
        ("LOADADDR(.data)", "010", "010"),
        ("LOADADDR(.data)", "last-first", "last-first"),
        ("LOADADDR(.data)", "1 / 0", "division"),
        ("LOADADDR(.data)", "ALIGN(24)", "power of two"),
        ("LOADADDR(.data)", "(" * 2000, "deep"),
        ("LOADADDR(.data)", "1 + " * 2000, "deep"),
        ("16K", "DEFINED(size) ? size : 16K", "region ram"),
        ("LOADADDR(.data)", "data_load + 1", "undefined"),
        ("LOADADDR(.data)", "1 +", "app.ld:13"),
        ("unused = .;", "unused = 4;", "plain number"),
        ("*(.scratch)", "other.o(.scratch)", "other.o"),
        ("*(.scratch)", "SORT(*)(.scratch)", "SORT of files"),
        ("*(.scratch)", "*(.scratch .comment)", "not loaded"),
    ],
)
def test_what_lies_beyond_the_core_is_refused_by_name(firmware, old, new, named):
    shop, arguments = firmware(old, new)
    status, _, said = run(shlex.split(arguments), shop.folder)
    assert (status, "not supported" in said, named in said) == (1, True, True), said


def test_sections_need_the_option(firmware):
    shop, arguments = firmware()
    with pytest.raises(Unsupported, match="not given with -T"):
        link_output(shop.plan(arguments.removeprefix("-T")))
    with pytest.raises(LinkFailed, match="cannot find none"):
        shop.plan("-Tnone.ld main.o")


def test_a_script_that_is_cut_short_anywhere_gives_a_clear_error():
    outcomes = set()
    for length in range(len(FIRMWARE)):
        try:
            read_script("s", FIRMWARE[:length].encode(), Script())
            outcomes.add(FIRMWARE[:length].rstrip()[-1:])
        except FormatError:
            pass
    assert outcomes == {"", ")", "}"}
