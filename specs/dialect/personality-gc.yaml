title: A personality routine that only collected code uses may or may not be collected
rule: gc.personality
cflags: -Wa,--noexecstack
sources:
  main.c: "extern char used[]; int main(void) { return used[0]; }"
  parts.s: |
    .globl used
    used: .cfi_startproc
    nop
    .cfi_endproc
    .section .text.unused, "ax", %progbits
    .globl unused
    unused: .cfi_startproc
    .cfi_personality 0x1b, routine
    nop
    .cfi_endproc
    .section .text.routine, "ax", %progbits
    routine: .ascii "still-here.."
link:
  app: --gc-sections main.o parts.o
when:
  - {dialect: {personality-gc: dropped}, expect: {app: {lacks: still-here}}}
  - {dialect: {personality-gc: kept}, expect: {app: {contains: still-here}}}
