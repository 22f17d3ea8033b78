title: A program whose code is moved by -Ttext runs
rule: structure.options
needs: [-Ttext=0x800000]
sources:
  main.c: "int value = 42; int main(void) { return value; }"
link:
  app: -Ttext=0x800000 main.o
run:
  exit: 42
