title: Code that holds an address in 32 bits cannot go into a shared library
rule: relocation.needs-pic
arch: [x86_64]
sources:
  lib.s: |
    .globl where, counter
    where: mov $counter, %eax
      ret
    .data
    counter: .long 0
    .section .note.GNU-stack, "", @progbits
link:
  libwhere.so: -shared lib.o
expect:
  libwhere.so:
    error: {kind: needs-pic}
