# A wrapped symbol moves with its code, when the calls before it shrink.
cpu: riscv64
rules: [relocation.relaxation]
has_bug: [mold-1.10, mold-2.40]
is_right: [bfd-2.40, lld-14, lld-19, lld-22]
prepare:
  - riscv64-linux-gnu-gcc -Wa,--noexecstack -c calc.s user.s
link: riscv64-linux-gnu-gcc -nostdlib -static -Wl,--wrap=calc calc.o user.o
sources:
  calc.s: |2
            .globl _start, calc, __wrap_calc
            call helper
            call helper
            call helper
    helper: ret
    calc:   li a0, 20
            ret
    _start: call user
            li a7, 93
            ecall
    __wrap_calc:
            mv s1, ra
            call __real_calc
            addi a0, a0, 1
            jr s1
  user.s: |2
            .globl user
    user:   tail calc
