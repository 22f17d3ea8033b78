title: A section symbol's index in the symbol table is not its section's index
rule: relocation.value
vary:
  names: [level, count, limit, pick]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    D: 1000000..499999999
sources:
  main.c: |
    static int level = A;
    static int count;
    static const int limit[] = {B, C};
    static int pick(int i) { return limit[i]; }
    int main(void) {
      count += D;
      return level == A && count == D && pick(1) == C ? 42 : 1;
    }
run: {exit: 42}
