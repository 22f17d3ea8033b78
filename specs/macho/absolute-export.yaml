title: A program exports an absolute symbol
format: macho
rule: macho.exports
sources:
  value.s: |
    .globl _answer
    _answer = 42
  main.c: "int main(void) { return 9; }"
expect:
  app:
    symbols: {_answer: {section: absolute, value: 42}}
run: {exit: 9}
