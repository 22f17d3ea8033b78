title: Options say what R_ARM_TARGET1 and R_ARM_TARGET2 stand for
rule: relocation.value
arch: arm
matrix:
  - first-absolute: {TYPE: R_ARM_TARGET1, FORM: "1"}
    first-relative: {TYPE: R_ARM_TARGET1, OPTION: --target1-rel, needs: [--target1-rel], FORM: "2"}
    second-absolute: {TYPE: R_ARM_TARGET2, OPTION: --target2=abs, needs: [--target2=abs], FORM: "1"}
    second-relative: {TYPE: R_ARM_TARGET2, OPTION: --target2=rel, needs: [--target2=rel], FORM: "2"}
    second-through-got: {TYPE: R_ARM_TARGET2, FORM: "3"}
sources:
  main.c: |
    extern const int word[];
    int variable;
    int main(void) {
      void *reached = (char *)word + word[0];
      if (word[0] == (int)&variable) return 1;
      return reached == &variable ? 2 : *(void **)reached == &variable ? 3 : 4;
    }
  word.s: |
    .section .rodata; .balign 4
    .globl word; word: .long 0
    .reloc word, TYPE, variable
    .section .note.GNU-stack, "", %progbits
link:
  app: OPTION main.o word.o
run:
  exit: FORM
