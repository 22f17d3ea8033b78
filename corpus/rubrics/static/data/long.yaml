title: Data that is longer than a page is loaded whole
rule: load.behaviour
vary:
  names: [block]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    LENGTH: 2100..3000
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    struct { int head, middle[LENGTH], tail; } block = {A, {B}, C};
    int main(void) { return block.head == A && block.tail == C ? 42 : 1; }
    const int unused_constant = CONSTANT;
run: {exit: 42}
