title: A COMMON variable takes the size of a later, larger one
rule: resolution.common-largest
cflags: -fcommon
vary:
  names: [before, block, after, fill]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    LENGTH: 3000..4000
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int block;
    int fill(void);
    int main(void) {
      block = B;
      return fill() == 0 && block == B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  part.c: |
    int before;
    struct { int head, middle[LENGTH], tail; } block;
    int after;
    int fill(void) {
      int was = block.middle[0] | block.middle[1] | block.tail;
      block.middle[0] = block.middle[1] = block.tail = A;
      return was | before | after;
    }
run: {exit: 42}
