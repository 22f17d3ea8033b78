title: A position-independent program is marked with DF_1_PIE
rule: structure.pie-flag
sources:
  main.c: "int main(void) { return 0; }"
link:
  app: -pie main.o
expect:
  app:
    dynamic: {flags_1: pie}
