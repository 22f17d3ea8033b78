title: The program's definition replaces the library's, even within the library
rule: export.preemptible
arch: [x86_64]
vary:
  names: [helper, compute]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
sources:
  main.c: |
    int helper(void) { return A; }
    int compute(void);
    int main(void) { return compute() == A ? 42 : 1; }
  lib.c: |
    int helper(void) { return B; }
    int compute(void) { return helper(); }
link:
  libpart.so: -shared lib.o
  app: -pie main.o libpart.so
run: {exit: 42}
