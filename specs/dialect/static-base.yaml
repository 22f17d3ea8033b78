title: An offset from the static base may count from address zero, or from its variable's segment
rule: relocation.value
arch: arm
sources:
  main.c: |
    unsigned offset(void);
    int variable = 5;
    int main(void) { return offset() == (unsigned)&variable ? 1 : offset() < 0x10000 ? 2 : 3; }
  offset.s: |
    .syntax unified; .arch armv7-a; .arm
    .globl offset; .type offset, %function
    offset:
      .reloc ., R_ARM_MOVW_BREL_NC, variable; movw r0, 0
      .reloc ., R_ARM_MOVT_BREL, variable; movt r0, 0
      bx lr
    .section .note.GNU-stack, "", %progbits
link:
  app: main.o offset.o
when:
  - {dialect: {static-base: zero}, run: {exit: 1}}
  - {dialect: {static-base: segment}, run: {exit: 2}}
