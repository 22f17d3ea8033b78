"""x86-64's APX types and RISC-V's TLS descriptors, held against the linkers that know them."""

import pytest

from audited import patched, rules
from auditing import audit
from crossing import link_for, on
from linkmodel.arch.read import read_image
from linkmodel.arch.riscv64 import R as RISCV
from linkmodel.arch.x86_64 import APX_TYPES, X86_64, R
from linkmodel.arch.x86_64.decode import decode
from linkspec.backends.elf.audit.output import audit_output
from linkspec.run.emulator.emulate import emulate
from linkspec.run.loader.start import under_model_loader
from linkspec.run.trace import Ending
from linkspec.shipped import CORPUS
from linkspec.toolchain.compiler import compiler_that_takes, find_compiler
from linkspec.toolchain.errors import MissingTool
from patching import Patch
from running import launch

pytestmark = pytest.mark.needs("clang-22", "ld.lld-22")
LINKERS = [
    "ld.linkspec",
    "ld.lld-22",
    pytest.param("ld.mold-2.40", marks=pytest.mark.needs("ld.mold-2.40")),
]

APX = """
    .globl _start
    _start:
    mov item@GOTPCREL(%rip), %r16; mov item@GOTPCREL(%rip), %r29d
    add item@GOTPCREL(%rip), %r25; sub item@GOTPCREL(%rip), %r17
    cmp item@GOTPCREL(%rip), %r18; test %r27, item@GOTPCREL(%rip)
    mov own@GOTTPOFF(%rip), %r28; add own@GOTTPOFF(%rip), %r20
    add own@GOTTPOFF(%rip), %r16, %r27; add %r9, own@GOTTPOFF(%rip), %r10
    {nf} add own@GOTTPOFF(%rip), %r12
    lea own@TLSDESC(%rip), %r24; mov %r24, %rax; call *own@TLSCALL(%rax)
    lea far@TLSDESC(%rip), %r17; mov %r17, %rax; call *far@TLSCALL(%rax)
    .data
    item: .quad 1
    .section .tdata, "awT"
    .quad 0
    own: .quad 2
"""
DESCRIPTORS = """
    extern __thread int far;
    __thread int near = 2;
    __thread char gap[5000] = {1};
    __thread int last = 10;
    int sum(void) { return near + far + last; }
"""
TLS_GET_ADDR = "void __tls_get_addr(void) {}"


def build(shop, cpu, name, source):
    clang = f"clang-22 --target={cpu}-linux-gnu -O1 -fPIC -Wa,--noexecstack -c"
    shop.write({name: source, "far.c": "__thread int far = 30;"})
    shop.run(f"{clang} {name} far.c" + (" -mtls-dialect=desc" if cpu == "riscv64" else ""))
    shop.run("ld.lld-22 -shared far.o -o libfar.so")


def assert_sound(plan, data):
    result = audit_output(plan, data)
    assert (result.findings, result.unchecked, plan.unknowns) == ([], {}, ())
    assert result.account.unchecked_loaded == 0


def passes(plan, data):
    result = audit_output(plan, data)
    return not (result.findings or result.unchecked)


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("kind", ["", "-pie", "-shared"])
def test_apx_code_is_wholly_checked(shop, linker, kind):
    build(shop, "x86_64", "apx.s", APX)
    assert_sound(*link_for(shop, "x86_64", linker, f"{kind} apx.o libfar.so"))


@pytest.mark.parametrize("number", APX_TYPES, ids=X86_64.relocation_name)
def test_each_apx_type_computes_what_its_shorter_twin_does(shop, number):
    """No linker here knows them all, and no assembler makes them all."""
    twin = R[R(number).name[len("CODE_4_") :]]
    target = "item" if twin is R.GOTPCRELX else "own"
    site = f".quad 0; .reloc ., R_X86_64_{twin.name}, {target}-4; .long 0"
    build(shop, "x86_64", "apx.s", f".globl item, own; {site}\n{APX[APX.index('.data') :]}")
    _, expected = link_for(shop, "x86_64", "ld.linkspec", "-shared apx.o")
    (shop / "apx.o").write_bytes(
        Patch((shop / "apx.o").read_bytes()).poke(".rela.text", 8, number).data
    )
    plan, data = link_for(shop, "x86_64", "ld.linkspec", "-shared apx.o")
    assert data == expected
    assert_sound(plan, data)


def test_no_change_to_a_prefix_or_a_register_of_relaxed_apx_code_passes(shop):
    build(shop, "x86_64", "apx.s", APX)
    plan, data = link_for(shop, "x86_64", "ld.lld-22", "apx.o libfar.so")
    image = read_image("app", data)
    for site in shop.elf("apx.o").tables.relocations.tolist():
        if not (length := APX_TYPES.get(site[1])):
            continue
        start = image.header.entry + site[0] - length
        code = image.read(start, length + 4)
        for bit in range(8 * length):
            new = (int.from_bytes(code, "little") ^ 1 << bit).to_bytes(len(code), "little")
            if passes(plan, patched(image, start, new)):
                # Some bits are for an index register, and a small address fits in 32 bits.
                same = (
                    repr(decode(8, c).operations).partition("is_narrow")[0] for c in (new, code)
                )
                assert len(set(same)) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        # As GNU ld relaxes them: sub, and imul with a separate destination.
        ("62 f4 fc 10 2b 05", "62 f4 fc 10 81 e8"),
        ("62 f4 fc 10 af 0d", "62 e4 fc 08 69 c1"),
    ],
)
def test_an_evex_instruction_with_an_immediate_does_the_same_work(old, new):
    (before,), (after,) = (decode(8, bytes.fromhex(f"{h} 10000000")).operations for h in (old, new))
    assert (before.form, before.register, after.value) == (after.form, 16, 0x10)


@pytest.mark.parametrize("code", ["0f 38 8b 05", "48 0f 38 8b 05", "62 e4 fc 08 8b 05"])
def test_movrs_is_a_load(code):
    instruction = decode(8, bytes.fromhex(f"{code} 00000000"))
    assert (instruction.name, instruction.size) == ("mov", len(code.split()) + 4)


def test_a_linker_that_does_not_know_a_type_may_refuse_it(shop):
    build(shop, "x86_64", "apx.s", APX)
    assert audit(shop, "-- ld.gold apx.o libfar.so -o app").verdicts == {"app": "skip"}


@on("riscv64")
@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("kind", ["", "--no-relax", "-pie", "-shared"])
def test_riscv_descriptors_are_wholly_checked(shop, linker, kind):
    build(shop, "riscv64", "sum.c", DESCRIPTORS)
    plan, data = link_for(shop, "riscv64", linker, f"{kind} -e sum sum.o libfar.so")
    if linker == "ld.mold-2.40" and kind in ("", "-pie"):
        # It counts the distance to the slot of `far` from an instruction that it has deleted.
        (finding,) = audit_output(plan, data).findings
        assert (finding.rule, "<far>" in finding.message) == ("relocation.tls", True)
        assert not finding.others
    else:
        assert_sound(plan, data)


@on("riscv64")
@pytest.mark.parametrize("kind", ["", "-shared"])
def test_no_change_to_an_offset_or_a_descriptors_address_passes(shop, kind):
    build(shop, "riscv64", "sum.c", DESCRIPTORS)
    plan, data = link_for(shop, "riscv64", "ld.lld-22", f"{kind} -e sum sum.o libfar.so")
    image, text = read_image("app", data), Patch(data).named(".text")
    for address in range(text.address, text.address + text.size):
        changed = patched(image, address, bytes([image.read(address, 1)[0] ^ 0x10]))
        assert not passes(plan, changed), hex(address)


@on("riscv64")
def test_a_call_that_is_left_after_the_rest_was_relaxed_is_a_finding(shop):
    build(shop, "riscv64", "sum.c", DESCRIPTORS)
    plan, data = link_for(shop, "riscv64", "ld.linkspec", "-e sum sum.o libfar.so")
    image, code = read_image("app", data), next(s for s in plan.live if s.is_code)
    at = next(r.offset for r in code.relocations if r.type == RISCV.TLSDESC_CALL)
    changed = patched(image, image.header.entry + at, code.data[at : at + 4])
    assert rules(audit_output(plan, changed)) == ["relocation.tls"]


@on("riscv64")
@pytest.mark.parametrize("linker", LINKERS)
def test_the_models_musl_loader_fills_riscv_descriptors(shop, linker):
    """glibc has none on this CPU, and there is no musl for it here, so a library stands in."""
    build(shop, "riscv64", "sum.c", DESCRIPTORS)
    shop.write(
        {"main.c": "int sum(void); int main(void) { return sum(); }", "none.c": TLS_GET_ADDR}
    )
    shop.run(f"riscv64-linux-gnu-gcc -c -fPIE main.c none.c {CORPUS}/runtime/riscv64/start.s")
    interpreter = shop / "ld-musl-riscv64.so.1"
    shop.run(f"ld.lld-22 -shared none.o -o {interpreter}")
    shop.run(f"{linker} -shared sum.o libfar.so -o libsum.so")
    shop.run(f"ld.lld-22 -pie start.o main.o libsum.so -dynamic-linker {interpreter} -o app")
    assert emulate(launch(shop), start=under_model_loader).ending == Ending("exit", 42)


def test_a_spec_gets_a_compiler_that_takes_its_flags_or_is_skipped():
    gcc = find_compiler("gcc", X86_64)
    assert compiler_that_takes(("-O1",), gcc) is gcc
    assert "clang" in compiler_that_takes(("-faddrsig",), gcc).version
    with pytest.raises(MissingTool, match="a compiler that takes -mno-such-thing"):
        compiler_that_takes(("-mno-such-thing",), gcc)
