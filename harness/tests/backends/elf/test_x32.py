"""What x32 does differently from x86-64: pointers of four bytes in GOT entries of eight."""

from pathlib import Path

import pytest

from audited import audit, link, patched, rules, text
from auditing import audit as audit_build
from linkmodel.arch.read import read_elf, read_image
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.backends.elf.audit.output import audit_output
from linkspec.known.format import parse_known
from linkspec.results import Verdict, decide

LIBRARY = "__thread int theirs = 1; int table[2]; int call(void) { return 2; }"
MAIN = """
extern __thread int theirs;
extern int table[2], call(void);
__thread int own = 3;
static __thread int first, second;
int *pointer = table + 1, (*function)(void) = call;
void *__tls_get_addr(void *index) { return index; }
int _start(int n) { first += n; second += first; return call() + theirs + own + second + *table; }
"""
PROGRAM = "-dynamic-linker /libx32/ld-linux-x32.so.2 main.o library.so"
FIELDS = """
    .globl _start, load, wide, offset
    _start: call call@PLT
        mov table@GOTPCREL(%rip), %eax
    offset: mov own@GOTTPOFF(%rip), %rax
    load: mov $_start, %rax
        ret
    .data
    wide: .quad 0
    .section .tdata,"awT"
    own: .long 1
"""


def build(shop, sources, flags=""):
    shop.write({"library.c": LIBRARY, **sources})
    shop.run(f"gcc -mx32 -c -O1 -fPIC -Wa,--noexecstack {flags} library.c {' '.join(sources)}")
    shop.run("ld -m elf32_x86_64 -shared library.o -o library.so")


def verdict(result):
    seen = result.observations()
    return decide(seen.findings, seen.reasons)


class Output:
    def __init__(self, shop, source, arguments):
        build(shop, {"main.s": source})
        self.plan, data = link(shop, "ld", f"-m elf32_x86_64 {arguments}")
        self.image = read_image("app", data)
        self.at = {symbol.name: symbol.value for symbol in read_elf("app", data).symbols}
        assert verdict(audit_output(self.plan, data)) is Verdict.PASS

    def flipped(self, address, bits=1):
        byte = self.image.read(address, 1)[0] ^ bits
        return rules(audit_output(self.plan, patched(self.image, address, bytes([byte]))))


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("flags", ["", "-fno-plt -mtls-dialect=gnu2"])
def test_compiled_code_passes_with_each_linker_that_has_x32(shop, flags):
    build(shop, {"main.c": MAIN}, flags)
    for linker, arguments in (
        ("ld", PROGRAM),
        ("ld", "-shared main.o library.so"),
        ("ld.gold", f"-pie {PROGRAM}"),
    ):
        result = audit(shop, f"-m elf32_x86_64 {arguments}", linker=linker)
        assert verdict(result) is Verdict.PASS, text(result)


def test_the_model_links_it_and_the_command_audits_it(shop):
    build(shop, {"main.c": MAIN})
    done = audit_build(shop, f"-- ld.linkspec -pie {PROGRAM} -o app")
    assert (done.status, done.verdicts) == (0, {"app": "pass"}), done.text


@pytest.mark.usefixtures("both_ways")
def test_the_upper_half_of_a_got_entry_must_be_right(shop):
    output = Output(shop, FIELDS, PROGRAM)
    (lazy,), (eager,) = output.image.plt_relocations, output.image.plain_relocations
    resolver = lazy.offset - 8
    for entry in (lazy.offset, eager.offset, resolver):
        assert output.flipped(entry + 4) == ["got.slot"]


@pytest.mark.usefixtures("both_ways")
def test_an_offset_from_the_thread_pointer_must_keep_its_sign(shop):
    output = Output(shop, FIELDS, PROGRAM)
    assert output.flipped(output.at["offset"], 0x08) == ["relocation.relaxation"]  # REX.W


@pytest.mark.parametrize("addend", [0, 8])
def test_a_pointer_of_eight_bytes_is_patched_whole_or_has_zeros_above(shop, addend):
    source = f".globl wide; .data; .balign 8; wide: here: .quad here + {addend}"
    output = Output(shop, source, "-shared main.o")
    (patch,) = output.image.relocations
    name = output.plan.arch.relocation_name(patch.type)
    assert name == ("R_X86_64_RELATIVE64" if addend else "R_X86_64_RELATIVE")
    assert output.flipped(output.at["wide"] + 4) == (
        [] if addend else ["relocation.dynamic-is-valid"]
    )


@pytest.mark.usefixtures("both_ways")
def test_a_signed_field_does_not_reach_the_upper_2_gib(shop):
    build(shop, {"main.s": ".globl _start; _start: ret; mov $_start, %rax"})
    arguments = "-m elf32_x86_64 -Ttext=0x70000000 main.o"
    result = audit(shop, arguments, f"{arguments} -Ttext=0x90000000 --noinhibit-exec")
    assert "relocation.overflow" in rules(result)


@pytest.mark.parametrize(("base", "wanted"), [(0x7FF0_0000, []), (0x8000_0000, ["overflow"])])
def test_an_image_base_beyond_a_signed_field_must_be_refused(shop, base, wanted):
    build(shop, {"main.s": ".globl _start; _start: mov $_start, %rax"})
    plan = make_plan(parse_command([f"-Ttext-segment={base:x}", "main.o"], shop.folder))
    assert [error.kind for error in plan.errors] == wanted


def test_a_known_failure_may_be_for_it():
    text = b"{format: 1, faults: [{reason: r, linker: a, arch: x32, cases: {a: 'got.slot: m'}}]}"
    assert parse_known(text, Path("known.yaml")).faults[0].arch == ("x32",)


def test_no_spec_is_run_for_it(shop):
    done = shop.run("linkspec run --arch x32 -k relocations/none", check=False)
    assert done.returncode == 2
    assert "linkspec audit" in done.stdout + done.stderr
