title: A program has fixed addresses only if it is not a PIE
rule: structure.header
sources:
  main.c: |
    int value = 16;
    int *pointer = &value;
    int main(void) { return *pointer; }
link:
  fixed: main.o
  app: -pie main.o
expect:
  fixed:
    header: {type: exec}
    relocations:
      - {absent: true}
  app:
    header: {type: dyn, entry: _start}
run:
  exit: 16
