"""What a relocation demands, held against GNU ld wherever the plan is certain."""

import pytest

DATA = ".data\n.globl x\n.type x,@object\n.size x,8\nx: .quad 1\n"
CODE = ".text\n.globl x\n.type x,@function\nx: ret\n"
TLS = '.section .tdata,"awT"\n.globl x\n.type x,@object\n.size x,8\nx: .quad 1\n'


def absolute(value):
    return f".globl x\n.hidden x\n.set x, {value}\n"


@pytest.mark.parametrize(
    ("use", "definition", "line", "outcome"),
    [
        ("mov $x, %eax", DATA, "x.o", "links"),
        ("mov $x, %eax", DATA, "-pie x.o", "needs-pic"),
        ("mov x(%rip), %eax", DATA, "-pie x.o", "links"),
        ("mov x(%rip), %eax", DATA, "-shared x.o", "needs-pic"),
        ("mov x(%rip), %eax", DATA, "-shared -Bsymbolic x.o", "links"),
        ("mov x(%rip), %eax", DATA, "-pie x.so", "copied"),
        ("mov x(%rip), %eax", DATA + ".protected x\n", "x.so", "protected"),
        ("mov $x, %eax", CODE, "x.so", "canonical"),
        ("call x", CODE, "x.so", "links"),
        (".data; .quad x", DATA, "x.so", "links"),
        ("movabs $x, %rax", DATA, "-shared x.o", "text"),
        ("movabs $x, %rax", DATA, "-shared -z text x.o", "needs-pic"),
        ("mov %fs:x@tpoff, %eax", TLS, "x.o", "links"),
        ("mov %fs:x@tpoff, %eax", TLS, "-shared x.o", "needs-pic"),
        ("mov $x, %eax", absolute(0xFFFFFFFF), "x.o", "links"),
        ("mov $x + 1, %eax", absolute(0xFFFFFFFF), "x.o", "overflow"),
        ("mov $x, %rax", absolute(0x7FFFFFFF), "x.o", "links"),
        ("mov $x, %rax", absolute(0x80000000), "x.o", "overflow"),
        ("lea x(%rip), %rax", absolute(0x200000000), "x.o", "overflow"),
        ("lea x(%rip), %rax", absolute(0x1000), "-pie x.o", "needs-pic"),
    ],
)
def test_demand(shop, use, definition, line, outcome):
    shop.compile({"use.s": f".globl _start\n_start: {use}\n", "x.s": definition})
    shop.run("ld -shared x.o -o x.so")
    plan = shop.plan(f"use.o {line}")
    demanded = {"copied": plan.copied, "canonical": plan.canonical, "text": plan.text_relocations}
    outcomes = [*(e.kind for e in plan.errors), *(k for k, v in demanded.items() if v), "links"]
    assert (outcomes[0], plan.permitted_errors) == (outcome, ())
    assert bool(shop.run(f"ld use.o {line}", check=False).returncode) == bool(plan.errors)


@pytest.mark.parametrize(
    ("use", "definition", "kind"),
    [
        ("mov x(%rip), %eax", TLS, "tls-mismatch"),
        ("mov x(%rip), %eax", ".bss\n.skip 0x90000000\n.globl x\nx: .skip 4\n", "overflow"),
        (".quad x@SIZE", DATA, "bad-input"),
    ],
)
def test_a_doubt_is_no_error(shop, use, definition, kind):
    shop.compile({"use.s": f".globl _start\n_start: {use}\n", "x.s": definition})
    plan = shop.plan("use.o x.o")
    assert (plan.errors, [permitted_error.kind for permitted_error in plan.permitted_errors]) == (
        (),
        [kind],
    )


@pytest.mark.needs("i686-linux-gnu-gcc")
@pytest.mark.parametrize(
    ("use", "definition", "kind"),
    [
        ("mov %gs:x@NTPOFF, %eax", TLS, "-shared"),
        ("mov x@GOTOFF(%ebx), %eax", DATA, "-shared"),
        ("push x@GOT", DATA, "-pie"),
        ("mov $x, %eax", DATA + ".protected x\n", ""),
    ],
)
def test_a_word_of_code_is_beyond_mending_only_under_z_text(shop, use, definition, kind):
    shop.write({"use.s": f".globl _start\n_start: {use}\n", "x.s": definition})
    shop.run("i686-linux-gnu-gcc -c use.s x.s")
    shop.run("i686-linux-gnu-ld -shared x.o -o x.so")
    line = f"-m elf_i386 {kind} use.o x.so"
    assert not shop.plan(line).errors
    assert shop.plan(f"{line} -z text").errors
    assert shop.run(f"i686-linux-gnu-ld {line} -z text", check=False).returncode
