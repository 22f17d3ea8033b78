"""Right links give no finding, and nearly all their relocations are checked."""

import pytest

from audited import KINDS, build_sampler, link, rules, text
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Verdict, decide
from real_programs import PROGRAMS, program_cases
from workshop import LINKERS

# mold 1.10 has two real faults that these programs show.
MOLD_FAULTS = {"python": ["relocation.one-address"], "hello-musl": ["import.weak-stays-weak"]}
# lld keeps one FDE for each address in .eh_frame_hdr, even if that is an empty function's.
LLD_FAULTS = {"python": ["unwind.search-table"]}
# Both name a loader for `musl-gcc -static`, and the program cannot start.
for faults in (MOLD_FAULTS, LLD_FAULTS):
    faults["hello-musl-static"] = ["structure.interpreter"]


def check_program(shop, program, linker, options=""):
    program.compile(shop.folder)
    result = audit_output(*link(shop, linker, program.ld_arguments(shop.folder) + options.split()))
    name = next(name for name, other in PROGRAMS.items() if other is program)
    faults = {"ld.mold": MOLD_FAULTS, "ld.lld": LLD_FAULTS, "ld.lld-22": LLD_FAULTS}
    allowed = faults.get(linker, {}).get(name, [])
    assert [rule for rule in rules(result) if rule not in allowed] == [], text(result)
    assert result.checked >= 99 * sum(result.unchecked.values())
    assert result.checked > 10
    if result.account.unchecked_loaded:
        # Only these links of static glibc are known to leave any, and they must not pass.
        is_collected_by_gold = (name, linker, options) == (
            "throw-static",
            "ld.gold",
            "--gc-sections",
        )
        assert is_collected_by_gold or ("--icf=all" in options and "-static" in program.ldflags)
        assert decide([], result.observations().reasons) is Verdict.PARTIAL


@pytest.mark.parametrize("linker", LINKERS)
def test_every_kind_of_small_link(shop, linker):
    for kind in KINDS:
        result = audit_output(*link(shop, linker, build_sampler(shop, kind)))
        assert (kind, text(result), result.unchecked) == (kind, "", {})
        assert result.checked > 50


@pytest.mark.parametrize("linker", LINKERS)
def test_options_that_change_the_form_and_not_the_meaning(shop, linker):
    flags = "-fcf-protection -ffunction-sections -fdata-sections"
    arguments = build_sampler(shop, "pie", flags)
    choices = ["-z now", "--gc-sections", "--no-relax", "-z norelro", "--eh-frame-hdr", "-O2"]
    if linker != "ld.bfd":
        choices.append("--icf=all")
    if linker in ("ld.bfd", "ld.lld-22", "ld.mold"):
        choices += ["-z ibtplt", "-z pack-relative-relocs"]
    for options in choices:
        result = audit_output(*link(shop, linker, f"{arguments} {options}"))
        assert (options, text(result), result.unchecked) == (options, "", {})


@pytest.mark.parametrize("program", program_cases("hello-pie", "hello-no-pie", "hello-musl-static"))
@pytest.mark.parametrize("linker", LINKERS)
def test_hello_world(shop, program, linker):
    check_program(shop, program, linker)


@pytest.mark.parametrize("program", program_cases("hello-static-pie"))
def test_a_static_pie(shop, program):
    check_program(shop, program, "ld", "-s")


@pytest.mark.needs("ld.lld-22")
@pytest.mark.parametrize("program", program_cases("throw-static"))
def test_collected_and_folded_cxx(shop, program):
    check_program(shop, program, "ld.lld-22", "--gc-sections --icf=all -s")


@pytest.mark.campaign
@pytest.mark.parametrize("options", ["", "--gc-sections", "--icf=all", "-s"])
@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("program", program_cases())
def test_every_real_program(shop, program, linker, options):
    if (linker, options) == ("ld.bfd", "--icf=all"):
        pytest.skip("GNU ld does not fold")
    if linker == "ld.gold" and "-static-pie" in program.ldflags:
        pytest.skip("gold does not make static PIEs")
    check_program(shop, program, linker, options)
