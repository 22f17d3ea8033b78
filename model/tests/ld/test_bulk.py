"""Work in bulk gives each site what it would get alone, and takes no step for each plain one."""

import subprocess
import sys

import pytest

from cross import Cross, tools
from linkmodel.arch.aarch64.erratum import ERRATUM_843419
from linkmodel.link.emit import fold, phases
from linkmodel.link.emit.state import Link
from model_linker import link, refusal, section, symbol


def calls_of(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(1) or real(*arguments))
    return calls


def status(shop):
    return shop.run("./a.out", check=False).returncode


@pytest.mark.parametrize("kind", ["", "-pie"])
def test_plain_references_are_not_looked_at_one_by_one(shop, monkeypatch, kind):
    each = """
        .text; call f{n}@PLT; mov v{n}@GOTPCREL(%rip), %rcx; mov (%rcx), %rcx; add (%rcx), %eax
        .section .text.f{n}, "ax"; f{n}: .cfi_startproc; ret; .cfi_endproc
        .data; .globl v{n}; v{n}: .quad one
        .section .debug_info; .quad f{n}
    """
    body = "".join(each.format(n=n) for n in range(200))
    end = ".text; ret; .section .rodata; one: .long 1\n"
    shop.compile({"main.s": f".globl main; main: xor %eax, %eax{body}{end}"})
    looked_at = calls_of(monkeypatch, Link, "reference")
    link(shop, f"start.o main.o --eh-frame-hdr {kind} -dynamic-linker /lib64/ld-linux-x86-64.so.2")
    assert status(shop) == 200
    assert section(shop, "a.out", ".got") is None
    assert not looked_at


def test_an_opcode_in_the_section_before_is_not_taken_for_part_of_a_got_load(shop):
    shop.compile(
        {
            "main.s": """
                .globl main, v; main: mov v@GOTPCREL(%rip), %rax; mov (%rax), %eax; ret
                .section .text.a, "ax"; .byte 0xc3, 0x48, 0x8b, 0x05
                .section .text.b, "ax"; .globl field
                field: .reloc ., R_X86_64_REX_GOTPCRELX, v - 4; .long 0
                .data; v: .long 7
            """
        }
    )
    link(shop, "start.o main.o")
    image, main, field = shop.image("a.out"), *(symbol(shop, "a.out", n) for n in ("main", "field"))
    assert image.read(main.value, 3) == bytes.fromhex("48 8d 05")
    assert image.read(field.value - 3, 3) == bytes.fromhex("48 8b 05")
    assert status(shop) == 7


@tools("riscv64")
def test_relocations_at_one_place_are_applied_in_the_files_order(shop):
    cpu = Cross(shop, "riscv64")
    cpu.start()
    steps = [("ADD16", 1000), ("SET16", 50), ("SUB16", 8), ("ADD16", 3), ("SUB16", 4)]
    terms = "".join(f".reloc sum, R_RISCV_{kind}, n{number}\n" for kind, number in steps)
    cpu.compile({"main.s": f".globl main; main: lh a0, sum; ret; .data; sum: .short 9\n{terms}"})
    link(shop, "start.o main.o " + " ".join(f"--defsym=n{n}={n}" for _, n in steps))
    assert cpu.run().returncode == 41


@tools("riscv64")
def test_a_field_in_deleted_padding_is_refused(shop):
    source = """
        .globl _start; _start: .reloc ., R_RISCV_ALIGN, 252; .rept 50; .long 0; .endr
        .long _start; .rept 12; .long 0; .endr
    """
    Cross(shop, "riscv64").compile({"main.s": source})
    assert "padding that has been deleted" in refusal(shop, "main.o")


def test_an_overflow_shows_a_high_address_as_it_is_written(shop):
    shop.compile({"main.s": ".globl main; main: mov $main, %eax; ret\n"})
    said = refusal(shop, "main.o -e main -Ttext=0xffffffff80000000")
    assert ": 0xffffffff80000000 does not fit in 32 bits" in said


def test_folding_a_long_chain_of_calls_compares_each_function_a_few_times(shop, monkeypatch):
    depth = 200
    chains = "".join(
        f'.section .text.{c}{n}, "ax"; {c}{n}: {f"call {c}{n + 1};" if n < depth else ""} ret\n'
        for c in "ab"
        for n in range(depth + 1)
    )
    shop.compile({"main.s": f".globl main; main: call a0; call b0; mov $5, %eax; ret\n{chains}"})
    compared = calls_of(monkeypatch, fold, "_fingerprint")
    link(shop, "start.o main.o --icf=all")
    addresses = {each.name: each.value for each in shop.elf("a.out").symbols}
    assert all(addresses[f"a{n}"] == addresses[f"b{n}"] for n in range(depth + 1))
    assert len({addresses[f"a{n}"] for n in range(depth + 1)}) == depth + 1
    assert status(shop) == 5
    assert len(compared) < 6 * depth


@tools("aarch64")
def test_mending_many_errata_takes_few_attempts(shop, monkeypatch):
    cpu, count = Cross(shop, "aarch64"), 3000
    cpu.start()
    code = "adrp x0, one; ldr x1, [sp]; ldr w1, [x0, :lo12:one]; add w2, w2, w1; nop"
    body = "".join(f'.section .text.f{n}, "ax"; .balign 4; {code}\n' for n in range(count))
    start = '.section .text.main, "ax"; .balign 4; .globl main; main: mov w2, 0\n'
    end = '.section .text.end, "ax"; .balign 4; mov w0, w2; ret; .data; .balign 4; one: .long 1\n'
    cpu.compile({"main.s": start + body + end})
    attempts = calls_of(monkeypatch, phases, "_link_module")
    link(shop, "start.o main.o -Tdata=0x4000000 --fix-cortex-a53-843419")
    assert cpu.run().returncode == count % 256
    text = section(shop, "a.out", ".text")
    places = range(0, text.size, 4)
    assert not any(ERRATUM_843419.find(text.data[at : at + 16], text.address + at) for at in places)
    assert len(attempts) <= 6


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        (["--version"], ["numpy"]),
        (["start.o", "main.o"], ["linkmodel.link.emit.relocatable", "lief", "tempfile"]),
    ],
)
def test_a_command_imports_only_what_it_uses(shop, arguments, unused):
    shop.compile({"main.c": "int main(void) { return 3; }"})
    command = [sys.executable, "-X", "importtime", "-c", "from linkmodel.ld import main; main()"]
    done = subprocess.run([*command, *arguments], cwd=shop.folder, capture_output=True, text=True)
    assert done.returncode == 0
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "linkmodel.ld" in imported
    assert imported.isdisjoint(unused)
