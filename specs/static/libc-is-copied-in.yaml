title: A static program carries the parts of the C library that it uses, and needs no loader
rule: structure.interpreter
runtime: libc
sources:
  main.c: |
    #include <stdio.h>
    int main(void) { return puts("hello") < 0; }
link:
  dynamic: main.o
  app: -static main.o
expect:
  dynamic:
    symbols:
      puts: {section: undefined}
    segments:
      - {type: interp}
  app:
    segments:
      - {type: load, holds: puts}
      - {type: interp, absent: true}
    dynamic: {needed: absent}
run:
  exit: 0
  stdout: |
    hello
