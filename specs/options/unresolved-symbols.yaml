title: An option may let a program leave a name undefined
rule: resolution.no-undefined
matrix:
  - ignored: {OPTION: --unresolved-symbols=ignore-all}
    warned: {OPTION: --warn-unresolved-symbols}
needs: [OPTION]
sources:
  main.c: |
    int absent(void);
    volatile int is_wanted;
    int main(void) { return is_wanted ? absent() : 42; }
link:
  app: OPTION main.o
run:
  exit: 42
