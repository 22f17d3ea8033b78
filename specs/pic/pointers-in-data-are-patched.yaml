title: The loader patches a library's data as well as its GOT
rule: relocation.moves-with-base
sources:
  lib.c: |
    static int own[] = {1, 2};
    int exported[] = {10, 20};
    int *pointers[] = {&own[1], &exported[1]};
    int sum(void) { return *pointers[0] + *pointers[1]; }
  main.c: |
    int sum(void);
    int main(void) { return sum(); }
link:
  libsum.so: -shared lib.o
  app: main.o libsum.so
expect:
  libsum.so:
    relocations:
      - {type: relative}
      - {type: word, symbol: exported, addend: 4}
run:
  exit: 22
