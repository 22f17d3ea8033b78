title: "-z text forbids a relocation that the loader would have to make in code"
rule: relocation.text-is-marked
arch: [x86_64]
sources:
  lib.s: |
    .globl get
    get: movabs $value, %rax
      ret
    .data
    value: .long 29
    .section .note.GNU-stack, "", @progbits
link:
  libget.so: -shared -z text lib.o
expect:
  libget.so:
    error: {kind: needs-pic}
