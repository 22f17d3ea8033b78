title: A switch's table of distances still leads to its cases after the code between them has shrunk
rule: relocation.relaxation
arch: [riscv32, riscv64]
cflags: -O1 -g
matrix:
  - fixed: {}
    pie: {KIND: -pie}
sources:
  main.c: |
    int step(int);
    __attribute__((noinline)) static int pick(int n) {
      switch (n) {
        case 0: return step(1) + 1;
        case 1: return step(step(2));
        case 2: return step(3) * 2;
        case 3: return step(4) - 1;
        case 4: return step(5) ^ 1;
        case 5: return step(step(6)) + 5;
        default: return 0;
      }
    }
    int main(void) { int sum = 0; for (int n = 0; n < 7; n++) sum += pick(n); return sum; }
  step.c: "int step(int n) { return n + 1; }"
link:
  app: KIND main.o step.o
run:
  exit: 39
