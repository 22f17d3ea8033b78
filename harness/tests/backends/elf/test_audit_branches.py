"""What a linker promises about branches: landing pads, and relaxed code that is entered halfway."""

import shlex
import subprocess

import pytest

from audited import dialect_of, patched, rules, text
from crossing import audit_for, compile_for, cpus, link_for, on
from linkmodel.arch import ARCHES
from linkmodel.arch.code import cpu_of
from linkmodel.arch.operations import Stop
from linkmodel.arch.read import read_elf, read_image
from linkmodel.formats.elf.properties import claimed_properties, claims_landing_pads
from linkmodel.link.emit.phases import link_output
from linkmodel.link.errors import Unsupported
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Code

PROTECT = {"aarch64": "-mbranch-protection=bti"}
NOPS = {"aarch64": bytes.fromhex("1f 20 03 d5")}
CALLER = """int called(void), taken(void);
int (*volatile pointer)(void);
void _start(void) { pointer = taken; called(); pointer(); }"""
FAR_CALL = """.globl _start\n_start: hint 34; bl helper; mov x8, 93; svc 0
.section .far,"ax"\n.type helper, %function\nhelper: mov x0, 9; ret
.section .note.gnu.property,"a"\n.balign 8\n.long 4, 16, 5\n.asciz "GNU"\n.long 0xc0000000, 4, 1, 0
"""
APART = """SECTIONS { . = 0x400000 + SIZEOF_HEADERS; .note.gnu.property : { *(.note.gnu.property) }
.text : { *(.text) } .far 0x20000000 : { *(.far) } }"""


def by_model(shop, cpu, arguments):
    words = ["-m", ARCHES[cpu].emulation, *arguments.split()]
    plan = make_plan(parse_command(words, shop.folder), dialect_of("model"))
    return plan, link_output(plan)


def protected(shop, cpu, linker):
    flags = f"-O1 -fno-pic {PROTECT.get(cpu, '-fcf-protection=full')}"
    library = "int called(void) { return 1; } int taken(void) { return 2; }"
    compile_for(shop, cpu, {"main.c": CALLER, "lib.c": library}, flags)
    link_for(shop, cpu, "ld", "-shared lib.o")
    (shop / "app").rename(shop / "lib.so")
    arguments = f"-dynamic-linker {ARCHES[cpu].interpreter} main.o lib.so"
    if linker == "model":
        return by_model(shop, cpu, arguments)
    return link_for(shop, cpu, linker, arguments)


@pytest.mark.parametrize("linker", ["ld", "model"])
@pytest.mark.parametrize("cpu", cpus("x86_64", "i386", "aarch64"))
def test_a_plt_needs_its_landing_pads(shop, cpu, linker):
    plan, data = protected(shop, cpu, linker)
    image, nop = read_image("app", data), NOPS.get(cpu, bytes.fromhex("0f 1f 40 00"))
    assert claims_landing_pads(image)
    result = audit_output(plan, data)
    assert (rules(result), result.messages(Code.UNCHECKED_TABLE)) == ([], [])

    canonical = next(symbol.value for symbol in image.symbols if symbol.name == "taken")
    unbound = image.word(image.plt_relocations[0].offset)
    for address, kind in ((canonical, "entry"), (unbound, "lazy")):
        findings = audit_output(plan, patched(image, address, nop)).findings
        assert [(f.rule, f.kind.split()[1]) for f in findings] == [("plt.landing-pads", kind)]


@on("i386")
def test_the_model_claims_no_shadow_stack_if_a_stub_jumps_by_returning(shop):
    main = """static int fast(void) { return 1; } static void *pick(void) { return fast; }
        static int chosen(void) __attribute__((ifunc("pick")));
        void *address(void) { return chosen; } int (*pointer)(void) = chosen;"""
    compile_for(shop, "i386", {"main.c": main}, "-fPIC -fcf-protection")
    _, data = by_model(shop, "i386", "-shared main.o")
    assert list(claimed_properties(read_image("app", data)).values()) == [1]  # Only IBT.
    with pytest.raises(Unsupported, match="forces a protection"):
        by_model(shop, "i386", "-shared -z shstk main.o")


def test_a_no_op_for_the_pad_of_an_entry_that_is_only_called_is_unchecked(shop):
    plan, data = protected(shop, "x86_64", "ld")
    image = read_image("app", data)
    canonical = next(symbol.value for symbol in image.symbols if symbol.name == "taken")
    first = next(s.address for s in read_elf("app", data).sections if s.name == ".plt.sec")
    other = first + 16 * (canonical == first)
    result = audit_output(plan, patched(image, other, bytes.fromhex("0f 1f 40 00")))
    assert rules(result) == []
    assert "no-op in place of the landing pad" in result.messages(Code.UNCHECKED_TABLE)[0]


@pytest.mark.needs("qemu-aarch64")
@pytest.mark.parametrize(
    "linker",
    [pytest.param(name, marks=on("aarch64", name)) for name in ("ld", "ld.lld-22")]
    + [pytest.param("model", marks=on("aarch64"))],
)
def test_a_thunk_is_flagged_just_if_it_lands_on_no_pad(shop, linker):
    compile_for(shop, "aarch64", {"main.s": FAR_CALL})
    shop.write({"apart.ld": APART})
    if linker == "model":
        plan, data = by_model(shop, "aarch64", "-T apart.ld main.o")
        (shop / "app").write_bytes(data)
        (shop / "app").chmod(0o755)
    else:
        plan, data = link_for(shop, "aarch64", linker, "-T apart.ld main.o")
    assert claims_landing_pads(read_image("app", data))
    command = "ulimit -c 0; exec qemu-aarch64 -cpu max ./app"
    ran = subprocess.run(command, shell=True, cwd=shop.folder, capture_output=True)
    works = ran.returncode == 9
    assert works or linker == "ld"
    assert rules(audit_output(plan, data)) == ([] if works else ["plt.landing-pads"])


@pytest.mark.parametrize(
    ("linker", "branch", "is_wrong"),
    [
        pytest.param(*case, marks=on("aarch64", case[0]))
        for case in (
            ("ld.lld-22", "b 1b", True),
            ("ld.lld-22", "cbz x3, 1b", True),
            ("ld.lld-22", "tbnz x3, 2, 1b", True),
            ("ld.lld-22", "b main", False),
            ("ld", "b 1b", False),
        )
    ],
)
def test_a_relaxed_pair_must_be_right_for_a_branch_into_it(shop, linker, branch, is_wrong):
    main = f""".globl main, cell\nmain: adrp x0, :got:cell\n1: ldr x0, [x0, :got_lo12:cell]; ret
        adrp x0, :got:cell; ldr x3, [x0, :got_lo12:cell]; {branch}; ret
        .bss\n.zero 0x200128\ncell: .zero 4\n"""
    compile_for(shop, "aarch64", {"main.s": main})
    result = audit_for(shop, "aarch64", linker, "-pie start.o main.o")
    assert rules(result) == ["relocation.relaxation"] * is_wrong
    assert ("control also comes to it" in text(result)) == is_wrong


@on("riscv64")
@pytest.mark.parametrize(("target", "is_wrong"), [("1f", True), ("2f", False)])
def test_a_deleted_high_half_must_not_lead_to_a_low_half_that_needs_it(shop, target, is_wrong):
    main = f""".globl main\nmain: lui a0, %hi(cell); lw a1, %lo(cell)(a0); beqz a1, {target}
        .option norelax\nlui a0, %hi(cell)\n1: lw a0, %lo(cell)(a0)\n2: ret\n"""
    compile_for(shop, "riscv64", {"main.s": main})
    result = audit_for(shop, "riscv64", "ld", "--defsym=cell=0x100 start.o main.o")
    assert rules(result) == ["relocation.relaxation"] * is_wrong


def test_a_static_pie_cannot_start_through_its_got(shop):
    shop.compile({"main.c": "int main(void) { return 0; }"}, "-fPIE")
    shown = subprocess.run(
        ["gcc", "-###", "-fno-use-linker-plugin", "-static-pie", "main.o"],
        capture_output=True,
        text=True,
        cwd=shop.folder,
    ).stderr
    words = next(shlex.split(line)[1:] for line in shown.splitlines() if "collect2 " in line)
    result = audit_for(shop, "x86_64", "ld", [*words, "--no-relax"])
    assert [(f.rule, f.kind) for f in result.findings] == [("got.slot", "early")]
    assert rules(audit_output(*by_model(shop, "x86_64", " ".join([*words, "--no-relax"])))) == []


@pytest.mark.parametrize(("cpu", "code"), [("x86_64", "ff 2d"), ("i386", "ff 1d")])
def test_a_far_jump_or_call_is_not_taken_for_a_plain_one(cpu, code):
    instruction = cpu_of(ARCHES[cpu]).decode(bytes.fromhex(code) + bytes(4))
    assert instruction.operations == (Stop(),)
