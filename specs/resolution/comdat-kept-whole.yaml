title: Of two COMDAT groups with one signature, code and data are both taken from the same one
rule: comdat.one-group-kept
sources:
  group.h: |
    #include "linkspec-cpu.h"
    .section .text.pair, "axG", %progbits, pair, comdat
    .globl get
    .type get, %function
    get: result TENS
      ret
    .section .data.pair, "awG", %progbits, pair, comdat
    .balign 4
    .globl value
    value: .long ONES
    .section .note.GNU-stack, "", %progbits
  main.c: |
    int get(void);
    extern int value;
    int main(void) { return get() + value; }
  one.S:
    text: '#include "group.h"'
    cflags: -DTENS=10 -DONES=1
  two.S:
    text: '#include "group.h"'
    cflags: -DTENS=20 -DONES=2
when:
  - dialect: {comdat: first}
    expect: {app: {resolves: {get: one.o, value: one.o}}}
    run: {exit: 11}
  - dialect: {comdat: last}
    expect: {app: {resolves: {get: two.o, value: two.o}}}
    run: {exit: 22}
