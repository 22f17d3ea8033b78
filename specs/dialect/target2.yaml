title: With no option or emulation to say, R_ARM_TARGET2 may go through the GOT or not
rule: relocation.value
arch: arm
sources:
  main.c: |
    extern const int handler[];
    int type;
    int main(void) {
      void *reached = (char *)handler + handler[0];
      return reached == &type ? 1 : *(void **)reached == &type ? 2 : 3;
    }
  handler.s: |
    .section .rodata
    .balign 4
    .globl handler
    handler: .ascii "\0\0\0\0"
    .reloc handler, R_ARM_TARGET2, type
    .section .note.GNU-stack, "", %progbits
link:
  app: main.o handler.o
when:
  - {dialect: {target2: got-rel}, run: {exit: 2}}
  - {dialect: {target2: rel}, run: {exit: 1}}
