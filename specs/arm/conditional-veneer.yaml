title: Thumb's conditional branch gets a veneer beyond a megabyte, and to Arm code
rule: relocation.interworking
arch: arm
runtime: none
matrix:
  - thumb: {STATE: thumb, PLACE: --section-start=.far=0x600000}
    thumb-very-far: {STATE: thumb, PLACE: --section-start=.far=0x8000000}
    arm: {STATE: arm}
sources:
  states.h: {file: states.h}
  main.S: |
    #include "states.h"
    function thumb, _start
      movs r4, 40; cmp r4, 0; beq.w wrong
      bne.w right
      exit_with r4
  far.S: |
    #include "states.h"
    .section .far, "ax", %progbits
    function STATE, right
      adds r4, 2
    function STATE, wrong
      exit_with r4
link:
  app: PLACE main.o far.o
run:
  exit: 42
