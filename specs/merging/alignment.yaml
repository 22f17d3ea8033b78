title: A merged string keeps its alignment, though a looser copy or a longer string has the same bytes
rule: layout.alignment
cflags: -Wa,--noexecstack
sources:
  main.c: "extern char text[]; int main(void) { volatile long at = (long)text; return at % 32 ? 1 : text[0]; }"
  loose.s: |
    .section .rodata.str1.1, "aMS", %progbits, 1
    .string "a"; .string "*text"; .string "x*text"
  strict.s: |
    .section .rodata.str1.32, "aMS", %progbits, 1
    .balign 32; .string "y*text"
    .balign 32
    .globl text
    text: .string "*text"
link:
  app: -O2 main.o loose.o strict.o
run:
  exit: 42
