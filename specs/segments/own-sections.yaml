title: A section with a name of its own gets the permissions that its flags ask for
rule: layout.permissions
cflags: -Wa,--noexecstack
sources:
  parts.s: |
    .globl zero, level, step
    .section .my_zeros, "aw", %nobits
    .balign 4
    zero: .zero 5000
    .section .my_data, "aw", %progbits
    .balign 4
    level: .long 39
    .section .my_constants, "a", %progbits
    .balign 4
    step: .long 2
  main.c: |
    extern int zero[], level, step;
    __attribute__((section(".my_code"))) int main(void) { return zero[1249] += ++level + step; }
run:
  exit: 42
