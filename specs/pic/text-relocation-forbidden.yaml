title: "-z text forbids a relocation that the loader would have to make in code"
rule: relocation.text-is-marked
sources:
  lib.S: |
    #include "linkspec-cpu.h"
    .globl get
    get: patched_address value
      ret
    .data
    value: .long 29
    .section .note.GNU-stack, "", %progbits
link:
  libget.so: -shared -z text lib.o
expect:
  libget.so:
    error: {kind: needs-pic}
