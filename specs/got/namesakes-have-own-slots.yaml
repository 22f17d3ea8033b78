title: Local symbols of two files have a GOT slot each, though they share a name
rule: got.slot
arch: [x86_64]
cflags: -Wa,--noexecstack
sources:
  main.c: "int *first(void), *second(void); int main(void) { return 10 * *first() + *second(); }"
  first.s: |
    .globl first
    first: push item@GOTPCREL(%rip)  # In a PIE a push cannot be relaxed.
      pop %rax
      ret
    .data
    item: .long 4
  second.s: |
    .globl second
    second: push item@GOTPCREL(%rip)
      pop %rax
      ret
    .data
    item: .long 2
link:
  app: -pie main.o first.o second.o
run:
  exit: 42
