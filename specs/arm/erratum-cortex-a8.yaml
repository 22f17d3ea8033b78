title: A branch across two pages still arrives, if it is sent by way of a veneer for the Cortex-A8
rule: layout.contents
arch: arm
runtime: none
matrix:
  - jump: {BRANCH: "adr.w lr, 2f + 1; add.w r5, r5, 1; b.w 1b", ROOM: "8"}
    jump-if: {BRANCH: "adr.w lr, 2f + 1; cmp.w r5, r5; beq.w 1b", ROOM: "8"}
    call: {BRANCH: "add.w r5, r5, 1; bl 1b", ROOM: "4"}
    exchange: {BRANCH: "add.w r5, r5, 1; blx 3b", ROOM: "4"}
    relocated: {BRANCH: "add.w r5, r5, 1; bl answer", ROOM: "4"}
sources:
  states.h: {file: states.h}
  main.S: |
    #include "states.h"
    .balign 4096
    function thumb, _start
      b.w 4f
    function thumb, answer
    1: movs r4, 42; bx lr
    .arm
    3: mov r4, 42; bx lr
    .thumb
    .org 4094 - ROOM
    4: BRANCH
    2: exit_with r4
run:
  exit: 42
