title: A branch to a label that is no function keeps the state that the object gave it
rule: relocation.interworking
arch: arm
runtime: none
matrix:
  - word: {}
    halfword: {PADDING: nop}
sources:
  states.h: {file: states.h}
  main.S: |
    #include "states.h"
    function thumb, _start
      movs r4, 0
      bl thumb_label; digit
      nop; .reloc ., R_ARM_THM_CALL, arm_label; .inst.w 0xf7ffeffe; digit  /* blx */
      bl in_arm
      exit_with r4
    function arm, in_arm
      mov r5, lr
      bl arm_label; digit
      .reloc ., R_ARM_CALL, thumb_label; .inst 0xfafffffe; digit  /* blx */
      bx r5
  labels.S: |
    #include "states.h"
    .globl arm_label, thumb_label
    .arm
    arm_label: mov r0, 2; bx lr
    .thumb; PADDING
    thumb_label: movs r0, 1; bx lr
run:
  exit: 105
