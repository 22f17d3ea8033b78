title: Members join the link as they are taken, or as they stand in the archive
rule: layout.start-stop
sources:
  main.c: |
    extern int __start_marks[];
    int late(void);
    int main(void) { return late() + __start_marks[0]; }
  early.c: |
    __attribute__((section("marks"))) int early_mark = 1;
    int early(void) { return 40; }
  late.c: |
    __attribute__((section("marks"))) int late_mark = 2;
    int early(void);
    int late(void) { return early(); }
link:
  libboth.a: early.o late.o
  app: main.o libboth.a
when:
  - dialect: {member-order: taken}
    run: {exit: 42}
  - dialect: {member-order: command-line}
    run: {exit: 41}
