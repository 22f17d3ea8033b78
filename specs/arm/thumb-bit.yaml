title: Every address of a Thumb function has bit 0 set, and that of a plain label has not
rule: relocation.interworking
arch: arm
matrix:
  - word: {ADDRESS: patched_address function}
    distance: {ADDRESS: near_address function}
    moves: {ADDRESS: "movw r0, :lower16:function; movt r0, :upper16:function"}
    slot: {ADDRESS: slot_address function}
    odd-addend: {ADDRESS: patched_address function+1}
sources:
  main.S: |
    #include "linkspec-cpu.h"
    .globl main; .type main, %function
    main: open_frame
      ADDRESS; mov r5, r0; and r0, 3; digit
      patched_address label; and r0, 3; digit
      bic r0, r5, 3; orr r0, 1; call_result; digit
      close_frame
    .section .note.GNU-stack, "", %progbits
  function.S: |
    #include "linkspec-cpu.h"
    .balign 4
    .globl function, label; .type function, %function
    function: label: result 3; ret
    .section .note.GNU-stack, "", %progbits
run:
  exit: 19
