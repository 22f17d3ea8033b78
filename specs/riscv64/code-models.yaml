title: Code reaches its variables and functions in each code model, with and without relaxation
rule: relocation.value
arch: [riscv32, riscv64]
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
    const long ten = 10;
    int sum(int x) { return x + large[2000] + *(volatile long *)&ten; }
run:
  exit: 42
