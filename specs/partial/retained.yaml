title: A section that --gc-sections must keep is still marked so after -r
rule: partial.keeps-meaning
needs: [--gc-sections]
cflags: -Wa,--noexecstack
sources:
  kept.s: |
    .section .rodata.kept, "aR"
    .ascii "nothing refers to this"
  main.c: "int main(void) { return 42; }"
link:
  both.o: -r kept.o main.o
  app: --gc-sections both.o
expect:
  app:
    contains: nothing refers to this
