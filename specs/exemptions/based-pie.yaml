title: A position-independent program that is given a base address runs
rule: structure.header
needs: [-Ttext-segment=0x800000]
sources:
  main.c: "int value = 42, *pointer = &value; int main(void) { return *pointer; }"
link:
  app: -pie -Ttext-segment=0x800000 main.o
run:
  exit: 42
