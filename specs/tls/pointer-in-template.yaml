title: A thread-local pointer's first value is relocated
rule: relocation.tls
sources:
  main.c: "static int level = 42; __thread int *pointer = &level; int main(void) { return *pointer; }"
link:
  app: -pie main.o
run:
  exit: 42
