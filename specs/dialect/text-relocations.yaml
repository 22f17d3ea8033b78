title: An address in a read-only section of a library is either refused or marked
rule: relocation.text
sources:
  table.s: |
    .section .rodata
    .balign 8
    .dc.a level
    .data
    level: .long 7
    .section .note.GNU-stack,"",%progbits
link:
  libtable.so: -shared table.o
when:
  - dialect: {text-relocations: accepted}
    expect:
      libtable.so:
        header: {type: dyn}
  - dialect: {text-relocations: refused}
    expect:
      libtable.so:
        error: {kind: needs-pic}
