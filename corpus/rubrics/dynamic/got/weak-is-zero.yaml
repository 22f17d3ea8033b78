title: The slot of an undefined weak name holds zero
rule: resolution.weak-undefined-is-zero
arch: [x86_64]
cflags: -fPIC
vary:
  names: [missing, level]
  numbers:
    A: 1000000..499999999
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    extern __attribute__((weak)) int missing;
    int level = A;
    int main(void) { return !&missing && level == A ? 42 : 1; }
    const int unused_constant = CONSTANT;
run: {exit: 42}
