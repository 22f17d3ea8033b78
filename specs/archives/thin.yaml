title: A thin archive has an index and the names of its members, which stay where they are
rule: archive.needed-member
sources:
  main.c: |
    extern char motto[];
    int main(void) { return motto[0]; }
  motto.c: |
    char motto[] = "Bytes of the member";
  spare.c: |
    int main(void) { return 1; }
link:
  libmotto.a: --thin spare.o motto.o
  app: main.o libmotto.a
expect:
  libmotto.a:
    lacks: Bytes of the member
  app:
    members: [libmotto.a(motto.o)]
run:
  exit: 66
