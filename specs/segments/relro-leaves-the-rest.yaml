title: RELRO covers only mapped memory, and no variable
rule: structure.relro
matrix:
  - after-tbss: {EXTRA: "__thread int scratch;", ALIGNMENT: 32768, OPTION: relro}
    after-tdata: {EXTRA: "__thread int scratch = 1;", ALIGNMENT: 8, OPTION: relro}
    turned-off: {ALIGNMENT: 8, OPTION: norelro}
sources:
  main.c: |
    EXTRA
    int level = 40, zero;
    int *const table[] __attribute__((aligned(ALIGNMENT))) = {&level, &zero};
    int main(void) { int *const *volatile p = table; ++*p[0]; ++*p[1]; return level + zero; }
link:
  app: -pie -z OPTION main.o
run:
  exit: 42
