title: "-e picks the entry point, which in a static program is the symbol's value"
rule: structure.entry
arch: [x86_64]
runtime: none
sources:
  start.s: |
    .globl _start, other
    _start: mov $1, %edi
      jmp leave
    other: mov $2, %edi
    leave: mov $231, %eax  # exit_group
      syscall
    .section .note.GNU-stack, "", @progbits
link:
  app: -e other start.o
expect:
  app:
    header: {entry: other}
run:
  exit: 2
