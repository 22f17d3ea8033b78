title: A static program has no relocations left, no interpreter and no dynamic section
rule: structure.interpreter
sources:
  main.c: |
    extern int *pointer;
    int get(int *);
    int main(void) { return get(pointer); }
  get.c: |
    int values[] = {1, 2, 3};
    int *pointer = &values[2];
    int get(int *value) { return *value; }
link:
  app: -static main.o get.o
expect:
  app:
    relocations:
      - {absent: true}
    segments:
      - {type: interp, absent: true}
      - {type: dynamic, absent: true}
run:
  exit: 3
