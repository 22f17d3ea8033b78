title: A member that is not taken brings no bytes, no duplicate and no undefined name
rule: archive.needed-member
sources:
  main.c: |
    int used(void);
    int limit = 2;
    int main(void) { return used() + limit; }
  used.c: |
    int used(void) { return 40; }
  spare.c: |
    int nowhere(void);
    const char banner[] = "bytes of the spare member";
    int spare(void) { return nowhere(); }
  clash.c: |
    int limit = 9;
link:
  libx.a: spare.o used.o clash.o
  app: main.o libx.a
expect:
  app:
    members: [libx.a(used.o)]
    lacks: bytes of the spare member
run:
  exit: 42
