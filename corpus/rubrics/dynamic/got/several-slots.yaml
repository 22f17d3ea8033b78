title: Each name has its slot, which all objects may share
rule: got.slot
arch: [x86_64]
cflags: -fPIC
vary:
  names: [first, second, total]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    CONSTANT: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    extern int first, second;
    int total(void);
    int main(void) {
      first = C;
      return second == B && total() == B + C ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
  part.c: |
    int first = A, second = B;
    int total(void) { return first + second; }
link:
  app: INPUTS
run: {exit: 42}
