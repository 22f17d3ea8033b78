title: Data that is longer than a page is loaded whole
rule: layout.contents
vary:
  names: [block]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    LENGTH: 2100..3000
sources:
  main.c: |
    struct { int head, middle[LENGTH], tail; } block = {A, {B}, C};
    int main(void) { return block.head == A && block.tail == C ? 42 : 1; }
run: {exit: 42}
