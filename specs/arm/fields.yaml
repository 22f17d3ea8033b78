title: Each short field reaches a word before it and a word after it
rule: relocation.value
arch: arm
runtime: none
matrix:
  - add: {STATE: arm, CODE: ".reloc ., R_ARM_ALU_PC_G0, number; sub r0, pc, 8; ldr r0, [r0]"}
    load: {STATE: arm, CODE: ".reloc ., R_ARM_LDR_PC_G0, number; ldr r0, [pc, -8]"}
    load-half: {STATE: arm, CODE: ".reloc ., R_ARM_LDRS_PC_G0, number; ldrh r0, [pc, -8]"}
    groups:
      STATE: arm
      GAP: "0x12340"
      CODE: |
        add r0, pc, :pc_g0_nc:number-8; add r0, r0, :pc_g1_nc:number-4
        add r0, r0, :pc_g2:number; ldr r0, [r0]
    groups-then-load:
      STATE: arm
      GAP: "0x12340"
      CODE: |
        add r0, pc, :pc_g0_nc:number-8; ldr r0, [r0, #:pc_g1:number-4]
    groups-then-half:
      STATE: arm
      GAP: "0x12340"
      CODE: |
        add r0, pc, :pc_g0_nc:number-8; add r0, r0, :pc_g1_nc:number-4; ldrh r0, [r0, #:pc_g2:number]
    moves:
      STATE: arm
      GAP: "0x12340"
      CODE: "movw r0, :lower16:number-(1f+8); movt r0, :upper16:number-(1f+8); 1: ldr r0, [pc, r0]"
    thumb-add:
      STATE: thumb
      CODE: "nop; .reloc ., R_ARM_THM_ALU_PREL_11_0, number; subw r0, pc, 4; ldr r0, [r0]"
    thumb-load: {STATE: thumb, CODE: "nop; .reloc ., R_ARM_THM_PC12, number; ldr.w r0, [pc, -4]"}
    thumb-short-load:
      only: [after]
      STATE: thumb
      CODE: "nop; .reloc ., R_ARM_THM_PC8, number; .inst.n 0x48ff"
    thumb-jump: {STATE: thumb, CODE: "bl 1f; b 2f; 1: .reloc ., R_ARM_THM_JUMP11, gives; .inst.n 0xe7fe; 2:"}
    thumb-jump-if:
      STATE: thumb
      CODE: "bl 1f; b 2f; 1: cmp r0, r0; .reloc ., R_ARM_THM_JUMP8, gives; .inst.n 0xd0fe; 2:"
  - before: {link: {app: number.o main.o}}
    after: {link: {app: main.o number.o}}
sources:
  states.h: {file: states.h}
  main.S: |
    #include "states.h"
    function STATE, _start
      CODE
      exit_with r0
  number.S: |
    #include "states.h"
    .skip GAP+0
    function thumb, gives
      movs r0, 42; bx lr
    .globl number
    number: .long 42
    .skip GAP+0
run:
  exit: 42
