title: A call or a jump arrives in the state of its function, on each architecture and at any distance
rule: relocation.interworking
arch: arm
runtime: none
cflags: FLAGS
matrix:
  - v4t: {FLAGS: -march=armv4t -mfloat-abi=soft -marm, THUMB_JUMP: "push {lr}; bl far_arm; pop {r1}; bx r1"}
    v5te: {FLAGS: -march=armv5te -mfloat-abi=soft -marm, THUMB_JUMP: "push {lr}; bl far_arm; pop {pc}"}
    v7: {FLAGS: -march=armv7-a+fp, THUMB_JUMP: b.w far_arm}
  - near: {}
    beyond-thumb1: {only: [fixed], PLACE: --section-start=.far=0x600000}
    beyond-thumb2: {only: [fixed], PLACE: --section-start=.far=0x1400000}
    beyond-arm: {PLACE: --section-start=.far=0x4000000}
  - fixed: {}
    pie: {KIND: -pie}
sources:
  states.h: {file: states.h}
  main.S: |
    #include "states.h"
    function arm, _start
      mov r4, 0
      bl far_thumb; digit
      bl 1f; b 2f; 1: b far_thumb; 2: digit
      cmp r0, r0; bleq far_arm; cmp r0, 2; movne r4, 0
      bl in_thumb
      exit_with r4
    function thumb, in_thumb
      mov r5, lr
      bl far_arm; digit
      nop; bl far_thumb; cmp r0, 1; bne 1f
      bl 2f; digit
    1: bx r5
    2: THUMB_JUMP
  far.S: |
    #include "states.h"
    .section .far, "ax", %progbits
    function arm, far_arm
      mov r0, 2; bx lr
    .thumb; nop
    .globl far_thumb; .type far_thumb, %function
    far_thumb: movs r0, 1; bx lr
link:
  app: KIND PLACE main.o far.o
run:
  exit: 90
