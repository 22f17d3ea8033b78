title: A C program has properties, a build id and an ABI tag, which differ in their alignment
rule: structure.notes
arch: [x86_64]
runtime: libc
sources:
  main.c: "int main(void) { return 42; }"
link:
  app: --build-id=sha1 main.o
run:
  exit: 42
