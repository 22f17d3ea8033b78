"""The model's linker and the audit share one table, so each row is held against real linkers.

A row is worked backwards: from the field that a linker wrote to the operand that it must have used.
"""

import pytest

from linkmodel.arch.table import Operand, Range
from linkmodel.arch.x86_64 import APX_TYPES, X86_64, R
from linkmodel.formats.elf.abi import DT, PT
from linkmodel.formats.elf.records import align_up
from model_linker import attempt, link, symbol

ROWS = X86_64.relocations
LINKERS = ["model", *(pytest.param(x, marks=pytest.mark.needs(x)) for x in ("ld.bfd", "ld.lld-22"))]
ADDEND = 3

DATA = """
	.globl _start, function, variable, small, tls, other
	.text
	.type function, @function
_start:
function: ret
	.data
	.quad _GLOBAL_OFFSET_TABLE_ - .
	.type variable, @object
	.size variable, 24
variable: .zero 24
	small = 0x21
	.section .tdata, "awT"
	.balign 16
other:	.quad 1
	.type tls, @object
tls:	.quad 2, 3
"""

# Linkers check the instructions around these, so they stand in a library, in their real code.
SEQUENCES = {
    R.GOTTPOFF: (3, "mov other@gottpoff(%rip), %rax"),
    R.TLSGD: (4, "data16 lea tls@tlsgd(%rip), %rdi; .word 0x6666; rex64 call __tls_get_addr@plt"),
    R.TLSLD: (3, "lea tls@tlsld(%rip), %rdi; call __tls_get_addr@plt"),
    R.GOTPC32_TLSDESC: (3, "lea tls@tlsdesc(%rip), %rax; call *tls@tlscall(%rax)"),
}
# APX's types need a newer assembler, and are held against lld in test_recent_types.py.
WITH_FIELDS = [R(n) for n, row in ROWS.items() if row.size and n not in (*SEQUENCES, *APX_TYPES)]


def link_with(shop, linker, arguments):
    if linker == "model":
        status, _, said = attempt(shop, arguments)
    else:
        done = shop.run(f"{linker} {arguments}", check=False)
        status, said = done.returncode, done.stderr
    print(said)
    return status == 0


def operand_used(shop, row, site, addend):
    image = shop.image("a.out")
    names = {s.name: s.value for s in shop.elf("a.out").symbols}
    got = names.get("_GLOBAL_OFFSET_TABLE_") or image.tags.get(DT.PLTGOT, 0)
    field = row.decode(image.read(site, row.size))
    return (field - row.compute(0, addend, site, got)) % 2**64


def target_for(row):
    if row.operand.is_thread_local:
        return "tls"
    if row.size < 4:
        return "near" if row.range is Range.SIGNED else "small"
    return {Operand.CALL: "function", Operand.GOT: "_GLOBAL_OFFSET_TABLE_"}.get(
        row.operand, "variable"
    )


@pytest.mark.parametrize("linker", LINKERS)
def test_each_field_holds_what_its_formula_gives(shop, linker):
    # lld does not know these two.
    numbers = [n for n in WITH_FIELDS if not (n in (R.GOTPLT64, R.GOTPCREL64) and "lld" in linker)]
    sites = "".join(
        f"site{n:d}: .reloc ., {ROWS[n].name}, {target_for(ROWS[n])}+{ADDEND}\n.quad 0\n"
        + (".globl near\nnear:\n" if n is R.PC8 else "")
        for n in numbers
    )
    shop.compile({"data.s": DATA, "sites.s": f".type tls, @tls_object\n.data\n.quad 0\n{sites}"})
    assert link_with(shop, linker, "--no-relax data.o sites.o")

    image = shop.image("a.out")
    address = {s.name: s.value for s in shop.elf("a.out").symbols}
    tls = image.segment(PT.TLS)
    for number in numbers:
        row = ROWS[number]
        used = operand_used(shop, row, address[f"site{number:d}"], ADDEND)
        expected = {
            Operand.SIZE: 24,
            Operand.DTP_OFFSET: 8,
            Operand.TP_OFFSET: (8 - align_up(tls.memsz, tls.align)) % 2**64,
        }.get(row.operand, address[target_for(row)])
        if row.operand is Operand.DTP_OFFSET and "lld" in linker:
            expected = (8 - align_up(tls.memsz, tls.align)) % 2**64  # As after LD becomes LE.
        assert (image.word(used) if row.operand is Operand.GOT_SLOT else used) == expected, row.name


@pytest.mark.parametrize("linker", LINKERS)
def test_each_tls_sequence_reaches_its_slots(shop, linker):
    sites = "".join(f"site{n:d}: {code}\n" for n, (_, code) in SEQUENCES.items())
    shop.compile({"data.s": DATA, "sites.s": sites})
    assert link_with(shop, linker, "-shared data.o sites.o")

    image = shop.image("a.out")
    asked = {
        r.offset: (r.type, image.symbols[r.symbol].name)
        for r in (*image.relocations, *image.plt_relocations)
    }
    for number, expected in {
        R.GOTTPOFF: [(R.TPOFF64, "other")],
        R.TLSGD: [(R.DTPMOD64, "tls"), (R.DTPOFF64, "tls")],
        R.TLSLD: [(R.DTPMOD64, ""), None],
        R.GOTPC32_TLSDESC: [(R.TLSDESC, "tls"), None],
    }.items():
        site = symbol(shop, "a.out", f"site{number:d}").value + SEQUENCES[number][0]
        slot = operand_used(shop, ROWS[number], site, -4)
        assert [asked.get(slot + 8 * n) for n in range(len(expected))] == expected, number.name


@pytest.mark.parametrize("linker", LINKERS)
def test_a_row_without_a_field_changes_nothing(shop, linker):
    marks = ".reloc ., R_X86_64_NONE, variable\nsite: call *tls@tlscall(%rax)"
    shop.compile({"data.s": DATA, "sites.s": f"lea tls@tlsdesc(%rip), %rax\n{marks}\n"})
    assert {r.type for s in shop.elf("sites.o").sections for r in s.relocations} >= {
        number for number, row in ROWS.items() if not row.size
    }
    assert link_with(shop, linker, "-shared data.o sites.o")
    assert shop.image("a.out").read(symbol(shop, "a.out", "site").value, 2) == b"\xff\x10"


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("number", [R.ABS8, R.ABS16, R.ABS32, R.ABS32S], ids=lambda n: n.name)
def test_a_value_is_refused_exactly_if_it_does_not_fit(shop, linker, number):
    row = ROWS[number]
    shop.compile({"site.s": f".globl main\nmain: .reloc ., {row.name}, far\n.quad 0\n"})
    half = 1 << 8 * row.size - 1
    for value in (-half - 1, -half, -1, half - 1, half, 2 * half - 1, 2 * half):
        if linker == "ld.bfd" and row.range is Range.EITHER and value < -half:
            continue  # GNU ld lets these wrap round once more.
        linked = link_with(shop, linker, f"start.o site.o --defsym far={value % 2**64:#x}")
        assert linked == row.fits(value), hex(value)


def test_an_overflow_names_the_symbol_and_both_files(shop):
    shop.compile(
        {
            "main.c": "extern char after; int main(void) { return after; }",
            "huge.s": ".bss\n.zero 0x100000000\n.globl after\nafter: .zero 1\n",
        }
    )
    said = attempt(shop, "start.o main.o huge.o").stderr
    assert all(word in said for word in ("after", "main.o", "huge.o", "overflow"))
    link(shop, "start.o huge.o --defsym main=_start")
