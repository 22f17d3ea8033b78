title: An offset within a section does not move with the image, and has no base relocation
format: pe
rule: pe.base-relocation
sources:
  offsets.s: |
    .data
    .globl first, second
    first: .secrel32 here
    second: .secrel32 there
    .section .own, "dr"
    here: .long 1, 2, 3
    there: .long 4
  main.c: |
    extern unsigned first, second;
    int main(void) { return first == 0 && second == 12 ? 42 : 1; }
expect:
  offsets.o:
    relocations:
      - {section: .data, type: IMAGE_REL_AMD64_SECREL}
run: {exit: 42}
