title: A program without _start is still written
rule: structure.entry
runtime: none
sources:
  main.c: "int main(void) { return 0; }"
expect:
  app:
    header: {type: exec}
