title: A member of a live group is kept if the program finds it between __start_x and __stop_x
rule: gc.groups
needs: [-z start-stop-gc]
cflags: -Wa,--noexecstack
sources:
  main.c: |
    extern char counter[], __start_records[], __stop_records[];
    int main(void) { return counter[0] + (__stop_records - __start_records); }
  parts.s: |
    .section .counters, "awG", %progbits, unit
    .globl counter
    counter: .byte 40
    .section records, "awG", %progbits, unit
    .byte 1
    .section records, "awR", %progbits
    .byte 2
link:
  app: --gc-sections -z start-stop-gc main.o parts.o
run:
  exit: 42
