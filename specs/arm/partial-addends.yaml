title: A partial link restates the addends that instructions hold
rule: partial.keeps-meaning
arch: arm
runtime: none
matrix:
  - arm: {STATE: arm}
    thumb: {STATE: thumb}
sources:
  states.h: {file: states.h}
  first.S: |
    #include "states.h"
    .data; .skip 0x1234
    .section .text.helper, "ax", %progbits; .skip 0x5678
  main.S: |
    #include "states.h"
    function STATE, _start
      movw r4, :lower16:.Lforty; movt r4, :upper16:.Lforty; ldr r4, [r4]
      bl .Ladd_two
      exit_with r4
    .section .text.helper, "ax", %progbits
    .balign 4; nop
    .Ladd_two: adds r4, 2; bx lr
    .data; .long 1
    .Lforty: .long 40
link:
  both.o: -r first.o main.o
  app: both.o
run:
  exit: 42
