title: "--emit-relocs leaves a record for each relocation, where its field now is"
rule: table.emitted-relocations
needs: [--emit-relocs]
cflags: -O1
sources:
  first.c: "static int own[3] = {1, 2, 30}; int *first = &own[2];"
  main.c: |
    static int own[2] = {3, 12};
    int *second = &own[1];
    extern int *first;
    int main(void) { return *first + *second; }
link:
  app: --emit-relocs first.o main.o
run:
  exit: 42
