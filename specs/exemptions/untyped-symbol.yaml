title: A label with no type satisfies a reference that declares a variable
rule: table.symbols
cflags: -Wa,--noexecstack
sources:
  main.c: '__asm__(".type value, %object"); extern int value; int main(void) { return value; }'
  value.s: ".data; .balign 4; .globl value; value: .long 42"
expect:
  app:
    resolves: {value: value.o}
run:
  exit: 42
