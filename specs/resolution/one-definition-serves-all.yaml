title: One definition serves the files before it and after it
rule: resolution.only-definition
sources:
  main.c: "extern int count; void add(void); int main(void) { count += 1; add(); return count; }"
  count.c: "int count = 39;"
  add.c: "extern int count; void add(void) { count += 2; }"
expect:
  app:
    resolves: {count: count.o}
run:
  exit: 42
