"""Every row of the other CPUs' tables is held against GNU ld, lld and the model.

The model's linker and the audit share a table, so they would share its mistakes. Here a linker must
write the very bytes that the row gives, for values that between them set every bit of the field,
and must refuse a value just past either end of the row's range.
"""

import re

import pytest

from linkmodel.arch import ARCHES
from linkmodel.arch.aarch64 import R as AARCH64
from linkmodel.arch.riscv64 import R as RISCV
from linkmodel.arch.table import Base, BranchStub, Effect, Operand, Range
from model_linker import refusal, section
from relocation_bench import Bench, Site, retype

NAMES = ("i386", "aarch64", "riscv64")
# Types that a linker does not know, or gets wrong. Each is known to the other.
UNKNOWN = {
    "bfd": r"AARCH64_(PLT32|GOTPCREL32|TLSLE_LDST128|TLSLE_MOVW_TPREL_G2)"
    r"|RISCV_(PLT32|GOT32_PCREL|\w+_ULEB128)",
    "lld": r"386_(SIZE32|TLS_IE_32)|RISCV_TLS_DTPREL"
    r"|AARCH64_(TLSLD|TLSGD|TLSIE_LD_GOT|TLSLE_\w+_LO12$)",
    "model": r"$^",
}
# Types whose value a linker lets wrap round.
LAX = {
    "bfd": r"386_(8|16|PC16)|RISCV_(32|TLS_DTPREL32)"
    r"|AARCH64_(ADR_GOT|TLS(IE|GD|DESC|LD_ADR|LE_MOVW))",
    "lld": r"386_PC16|RISCV_32$|AARCH64_PREL",
    "model": r"$^",
}
# Types for which a linker refuses negative values, or writes them as unsigned.
STRICT = {
    "bfd": r"386_PC8|AARCH64_(ABS32|ABS16|TLSL._MOVW)",
    "lld": r"AARCH64_MOVW_PREL_G3",
    "model": r"$^",
}
ADDRESSES = (Operand.SYMBOL, Operand.CALL)
LOCAL_EXEC = (Operand.TP_OFFSET, Operand.TP_DISTANCE)
OFFSETS = (*LOCAL_EXEC, Operand.DTP_OFFSET)


def benches(*names):
    return pytest.mark.parametrize(
        "bench",
        [
            pytest.param(
                (name, linker),
                id=f"{name}-{linker}",
                marks=pytest.mark.needs(
                    f"{ARCHES[name].triple}-ld", *["ld.lld-22"] * (linker == "lld")
                ),
            )
            for name in names or NAMES
            for linker in UNKNOWN
        ],
        indirect=True,
    )


@pytest.fixture
def bench(request, shop):
    return Bench(shop, *request.param)


def has_own_test(row):
    return row.operand is Operand.PAIRED or re.search("ULEB128|RISCV_(ALIGN|TLSDESC)", row.name)


def known_rows(bench):
    rows = bench.rows.items()
    return {
        number: row
        for number, row in rows
        if not has_own_test(row) and not re.search(UNKNOWN[bench.linker], row.name)
    }


def step_of(row):
    if row.branch_stub is BranchStub.THUNK:
        return 4
    return 0x1000 if row.base is Base.PAGE else row.immediate.align if row.immediate else 1


def ends_of(row, step):
    """The least and the greatest value that fit, as the table says."""
    half, rounding = 1 << row.width - 1, row.immediate.rounding if row.immediate else 0
    low = 0 if row.range is Range.UNSIGNED else -half
    high = half if row.range is Range.SIGNED else 2 * half
    return low - rounding, high - rounding - step


def is_strict(bench, row, value):
    return value < 0 and re.search(STRICT[bench.linker], row.name)


def values_of(bench, row):
    """Bit n of the value is set in pattern k if bit k of n is, so no two bits can change places."""
    step = step_of(row)
    patterns = [sum(1 << n for n in range(63) if n >> k & 1) for k in range(6)]
    if row.effect is Effect.START:
        patterns = [value % 2**31 for value in patterns]  # lld checks a label's own address.
    if row.range is Range.WRAPS:
        return [
            value - value % step for value in (*patterns, -1) if not is_strict(bench, row, value)
        ]
    inside = [value % (1 << row.width - 2) for value in patterns]
    negative = [-step] if row.fits(-step) and not is_strict(bench, row, -step) else []
    return [*(value - value % step for value in inside), *negative]


def aimed(bench, index, number, value):
    """A site for which the row computes that value."""
    row = bench.rows[number]
    if row.operand in OFFSETS:
        return Site(number, row.operand.name, value - bench.tls_offset(row.operand))
    addend = -4 if row.branch_stub is BranchStub.FIXED_PLT else 16
    if row.effect is Effect.SUBTRACT and bench.linker == "bfd":
        addend = 0  # GNU ld 2.40 adds it.
    return Site(number, row.origin(bench.place(index), bench.home) + value - addend, addend)


def named(number, row):
    if row.operand is Operand.GOT:
        return Site(number, "_GLOBAL_OFFSET_TABLE_")
    if row.name == "R_386_GOT32X":  # With no addend, GNU ld rewrites it even under --no-relax.
        return Site(number, "variable", 4)
    return Site(number, row.operand.name if row.operand.is_thread_local else "variable")


def options_for(row):
    """In a program, linkers rewrite these, or want to see the instructions around them."""
    is_slot = row.operand is Operand.GOT_SLOT and not row.is_absolute
    is_tls = row.operand.is_thread_local and row.operand not in LOCAL_EXEC
    return "-shared -z notext" if is_slot or is_tls else ""


def wrong_bytes(bench, sites, options=""):
    assert bench.link(sites, options), bench.said
    got = bench.got
    found = [(s, bench.written(n, s), bench.expected(n, s, got)) for n, s in enumerate(sites)]
    return [f"{bench.rows[s.type].name}: {a.hex()}, not {b.hex()}" for s, a, b in found if a != b]


def test_each_row_is_known_to_a_real_linker():
    names = [row.name for name in NAMES for row in ARCHES[name].relocations.values()]
    assert not [n for n in names if re.search(UNKNOWN["bfd"], n) and re.search(UNKNOWN["lld"], n)]


@benches()
@pytest.mark.parametrize("options", ["", "-shared -z notext"], ids=["program", "library"])
def test_each_field_holds_what_its_formula_gives(bench, options):
    sites = []
    for number, row in known_rows(bench).items():
        if options_for(row) != options:
            continue
        if row.operand in (*ADDRESSES, *OFFSETS):
            for value in values_of(bench, row):
                sites.append(aimed(bench, len(sites), number, value))
        else:
            sites.append(named(number, row))
    wrong = wrong_bytes(bench, sites, options)
    assert not wrong, "\n".join(wrong)


def steered(bench, number, value):
    """One site that computes that value: by its target, its addend, or else its own address."""
    row = bench.rows[number]
    if row.operand in (*ADDRESSES, *OFFSETS):
        return aimed(bench, 0, number, value)
    site = named(number, row)
    bench.start_address = bench.home + 0x80000
    assert bench.link([site], options_for(row)), bench.said
    now = row.compute(bench.operand(site, 0), 0, bench.place(0), 0)
    bench.start_address += now - value
    return site


@benches()
def test_a_value_is_refused_exactly_if_it_does_not_fit(bench):
    wrong = []
    for number, row in known_rows(bench).items():
        if row.range is Range.WRAPS or row.base is Base.GOT_PAGE:
            continue
        step = step_of(row)
        low, high = ends_of(row, step)
        for value, fits in ((low - step, False), (low, True), (high, True), (high + step, False)):
            assert row.fits(value) == fits
            if is_strict(bench, row, value) if fits else re.search(LAX[bench.linker], row.name):
                continue
            bench.start_address = bench.home + 0x80000
            site = steered(bench, number, value)
            is_direct = bench.link([site], options_for(row))
            is_right = is_direct and bench.written(0, site) == bench.expected(0, site, 0)
            if row.branch_stub is BranchStub.THUNK:
                assert is_direct, bench.said
                is_direct = is_right
            if (is_direct, is_right) != (fits, fits):
                wrong.append(f"{row.name} {value:#x} {is_direct} {is_right}")
    assert not wrong, "\n".join(wrong)


@benches("aarch64")
def test_a_small_got_holds_as_many_slots_as_its_offsets_reach(bench):
    """The script puts the GOT at the start of a page, and some linkers reserve its first word."""
    for count, fits in ((4095, True), (4097, False))[
        : 1 if bench.linker == "lld" else 2
    ]:  # It wraps.
        sites = [Site(AARCH64.LD64_GOTPAGE_LO15, f"slot{n}") for n in range(count)]
        assert bench.link(sites, "-shared") == fits


@benches("aarch64")
def test_a_scaled_offset_must_be_a_multiple_of_its_scale(bench):
    for type, scale in ((AARCH64.LDST16_ABS_LO12_NC, 2), (AARCH64.LDST128_ABS_LO12_NC, 16)):
        assert bench.link([Site(type, 0x1000 + scale)])
        assert not bench.link([Site(type, 0x1000 + scale // 2)])


def link_code(bench, code, options=""):
    bench.tool("as -o code.o", input=f"{code}\n")
    return bench.try_link(f"--no-relax data.o code.o {options}")


@benches("riscv64")
def test_a_low_half_takes_its_value_from_the_high_half(bench):
    addends = [sum(1 << n for n in range(12) if n >> k & 1) for k in range(4)] + [0, -1, 0x7FF]
    code = "".join(
        f"high{n}: auipc a0, %pcrel_hi(variable + {addend}); ld a1, %pcrel_lo(high{n})(a0)\n"
        f"sd a1, %pcrel_lo(high{n})(a0)\n"
        for n, addend in enumerate(addends)
    )
    assert link_code(bench, f".option norvc\n{code}"), bench.said
    address = {symbol.name: symbol.value for symbol in bench.shop.elf("a.out").symbols}
    for n, addend in enumerate(addends):
        place = address[f"high{n}"]
        for offset, type in ((4, RISCV.PCREL_LO12_I), (8, RISCV.PCREL_LO12_S)):
            field, row = bench.image.read(place + offset, 4), bench.rows[type]
            assert field == row.encode(address["variable"] + addend - place, field)
    assert not link_code(bench, "high: nop; ld a1, %pcrel_lo(high)(a0)")


@benches("riscv64")
def test_padding_is_cut_to_what_the_alignment_needs(bench):
    code = "".join(f"{'c.nop;' * n} .balign 16; at{n}: c.jr ra\n" for n in range(9))
    assert link_code(bench, f".option rvc\n.balign 16; all: {code} .size all, . - all"), bench.said
    symbols = {symbol.name: symbol for symbol in bench.shop.elf("a.out").symbols}
    starts = [symbols[f"at{n}"].value - symbols["all"].value for n in range(9)]
    assert starts == [0, 16, 32, 48, 64, 80, 96, 112, 144]
    assert symbols["all"].size == 146
    assert bench.image.read(symbols["at8"].value, 2) == bytes.fromhex("82 80")


@benches("riscv64")
def test_a_uleb128_difference_keeps_its_length(bench):
    if bench.linker == "bfd":
        pytest.skip("GNU ld knows these types from version 2.41")
    sizes = range(1, 11)
    fields = "".join(
        f".reloc ., R_RISCV_NONE, _start; .reloc ., R_RISCV_NONE, _start\n"
        f".fill {size - 1}, 1, 0x80; .byte 0\n"
        for size in sizes
    )
    values = [0x5A5A5A5A5A5A5A5A % 2 ** (7 * size) for size in sizes]
    bench.tool("as -o code.o", input=f'.section .debug_x, ""\n{fields}')
    terms = [((RISCV.SET_ULEB128, value + 5), (RISCV.SUB_ULEB128, 5)) for value in values]
    retype(bench.shop, "code.o", ".debug_x", [term for pair in terms for term in pair])
    assert bench.try_link("data.o code.o"), bench.said
    expected = bytes(
        value >> 7 * n & 0x7F | 0x80 * (n < size - 1)
        for size, value in zip(sizes, values, strict=True)
        for n in range(size)
    )
    assert section(bench.shop, "a.out", ".debug_x").data == expected


@pytest.mark.parametrize(
    ("name", "type"),
    [
        ("i386", "R_386_TLS_TPOFF32"),
        ("aarch64", "R_AARCH64_MOVW_GOTOFF_G1"),
    ],
)
@pytest.mark.needs(*(f"{ARCHES[name].triple}-ld" for name in NAMES))
def test_a_type_without_a_row_is_refused_by_name(shop, name, type):
    bench = Bench(shop, name, "model")
    bench.assemble([Site(0, "variable")])
    number = next(n for n, known in bench.arch.relocation_names.items() if known == type)
    retype(shop, "sites.o", ".sites", [(number, 0)])
    assert f"not supported: sites.o:.sites uses {type}" in refusal(shop, "data.o sites.o")


@pytest.mark.parametrize(
    ("name", "type"),
    [
        pytest.param(name, type, marks=pytest.mark.needs(f"{ARCHES[name].triple}-ld"))
        for name, type in (("aarch64", AARCH64.LD64_GOT_LO12_NC), ("riscv64", RISCV.GOT_HI20))
    ],
)
def test_an_addend_that_the_psabi_forbids_is_refused_by_name(shop, name, type):
    bench = Bench(shop, name, "model")
    assert not bench.link([Site(type, "variable", 8)])
    assert (
        f"not supported: sites.o:.sites uses {bench.rows[type].name} with an addend" in bench.said
    )
