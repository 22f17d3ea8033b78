title: Members are found by the index, whatever the length of their names and their order
rule: archive.needed-member
sources:
  main.c: |
    int outer(void);
    int main(void) { return outer(); }
  a_long_name_for_the_inner_member.c: |
    int inner(void) { return 6; }
  a_long_name_for_the_outer_member.c: |
    int inner(void);
    int outer(void) { return 7 * inner(); }
link:
  lib/liblong.a: a_long_name_for_the_inner_member.o a_long_name_for_the_outer_member.o
  app: main.o -Llib -llong
expect:
  app:
    resolves: {inner: lib/liblong.a(a_long_name_for_the_inner_member.o)}
run:
  exit: 42
