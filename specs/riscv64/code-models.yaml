title: Code reaches its variables and functions in each code model, with and without relaxation
rule: relocation.value
arch: [riscv64]
matrix:
  - medlow: {MODEL: medlow}
    medany: {MODEL: medany}
  - relaxable: {}
    unrelaxable: {FLAGS: -mno-relax}
cflags: -O1 -mcmodel=MODEL FLAGS
sources:
  main.c: |
    extern int small, large[];
    int sum(int);
    int main(void) { small += 2; large[2000] = 10; return sum(small); }
  other.c: |
    int small = 20, large[3000];
    const double half = 0.5;
    int sum(int x) { return x + large[2000] + 20 * *(volatile double *)&half; }
run:
  exit: 42
