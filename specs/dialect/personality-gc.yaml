title: A personality routine that only collected code uses may or may not be collected
rule: gc.personality
cflags: -Wa,--noexecstack
sources:
  main.c: "int main(void) { return 42; }"
  unused.s: |
    .section .text.unused, "ax", %progbits
    .globl unused
    unused: .cfi_startproc
    .cfi_personality 0x1b, routine
    nop
    .cfi_endproc
    .section .text.routine, "ax", %progbits
    routine: .ascii "still-here.."
link:
  app: --gc-sections main.o unused.o
when:
  - {dialect: {personality-gc: dropped}, expect: {app: {lacks: still-here}}}
  - {dialect: {personality-gc: kept}, expect: {app: {contains: still-here}}}
