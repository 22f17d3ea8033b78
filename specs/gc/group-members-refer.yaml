title: A member that is kept with its group keeps what it refers to
rule: gc.groups
cflags: -Wa,--noexecstack
sources:
  main.c: "extern char counter[]; int main(void) { return counter[0]; }"
  parts.s: |
    .section .counters, "awG", %progbits, unit
    .globl counter
    counter: .byte 42
    .section .records, "awG", %progbits, unit
    .dc.a name
    .section .names, "a"
    name: .ascii "still-here"
link:
  app: --gc-sections main.o parts.o
when:
  - {dialect: {group-gc: whole}, expect: {app: {contains: still-here}}}
  - {dialect: {group-gc: apart}, expect: {app: {lacks: still-here}}}
run: {exit: 42}
