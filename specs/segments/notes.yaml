title: Each object's note reaches a PT_NOTE, beside the linker's own
rule: structure.notes
matrix:
  - plain: {}
    collected: {OPTION: --gc-sections}
    build-id: {OPTION: --build-id=md5}
    package: {OPTION: "--package-metadata={}", needs: ["--package-metadata={}"]}
sources:
  main.c: "int main(void) { return 42; }"
  first.s: |
    .section .note.maker,"a",%note
    .balign 4
    .long 4, 8, 4
    .ascii "Go\0\0", "build-id"
    .section .note.GNU-stack,""
  second.s: |
    .section .note.maker,"a",%note
    .balign 4
    .long 4, 16, 1
    .asciz "GNU"
    .long 0, 3, 2, 0
    .section .note.GNU-stack,""
link:
  app: OPTION main.o first.o second.o
expect:
  app:
    segments: [{type: note}]
run:
  exit: 42
