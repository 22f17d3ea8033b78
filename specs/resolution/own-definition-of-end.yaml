title: A program's own variable called end or etext is not replaced by the linker's
rule: resolution.linker-made
sources:
  main.c: "extern int end, etext; int main(void) { return end + etext; }"
  own.c: "int end = 40, etext = 2;"
run:
  exit: 42
