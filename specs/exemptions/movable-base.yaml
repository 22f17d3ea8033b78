title: A position-independent program that is given an image base runs
rule: structure.options
needs: [--image-base=0x800000]
sources:
  main.c: "int value = 42, *pointer = &value; int main(void) { return *pointer; }"
link:
  app: -pie --image-base=0x800000 main.o
run:
  exit: 42
