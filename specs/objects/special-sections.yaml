title: A symbol's value is an offset in its section, a plain number, or for COMMON an alignment
rule: object.symbols
sources:
  kinds.s: |
    .data
    .balign 8
    .globl second, number
    .long 1
    second: .long 2
    .dc.a outside
    number = 30
    .comm shared, 40, 16
    .section .note.GNU-stack, "", %progbits
  main.c: |
    extern int second, shared[];
    extern char number[];
    int outside;
    int main(void) { return second + (long)number + shared[9] + (long)shared % 16; }
expect:
  kinds.o:
    symbols:
      second: {section: .data, value: 4}
      number: {section: absolute, value: 30}
      shared: {section: common, value: 16, size: 40}
      outside: {section: undefined, value: 0}
run:
  exit: 32
