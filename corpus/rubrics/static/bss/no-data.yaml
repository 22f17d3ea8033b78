title: A program may have .bss and no .data
rule: load.behaviour
vary:
  names: [block]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  # It is longer than a page, so the rest of another section's page cannot hold it by chance.
  main.c: |
    struct { int head[1024], tail; } block;
    int main(void) {
      block.tail += A;
      return block.tail == A ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
run: {exit: 42}
