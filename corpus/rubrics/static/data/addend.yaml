title: A relocation's addend picks a place within a variable
rule: relocation.value
vary:
  names: [pair]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    D: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    struct { int x, y, z; } pair = {A, B, C};
    int main(void) {
      pair.y = D;
      return pair.x == A && pair.y == D && pair.z == C ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
run: {exit: 42}
