title: A whole address in a library's code is refused, or left to the loader and marked
rule: relocation.text
arch: [x86_64]
sources:
  lib.s: |
    .globl get
    .type get, @function
    get: movabs $value, %rax
      mov (%rax), %eax
      ret
    .data
    value: .long 29
    .section .note.GNU-stack, "", @progbits
link:
  libget.so: -shared lib.o
when:
  - dialect: {text-relocations: accepted}
    expect: {libget.so: {dynamic: {textrel: present}}}
  - dialect: {text-relocations: refused}
    expect: {libget.so: {error: {kind: needs-pic}}}
