title: A member may be taken for a name that a later member, already taken, defines
rule: archive.search-order
sources:
  main.c: |
    __attribute__((weak)) extern int early_mark;
    int start(void);
    int main(void) { return start() + (&early_mark ? 1 : 2); }
  early.c: |
    int early_mark = 1;
    __attribute__((weak)) int level(void) { return 40; }
  late.c: |
    int use(void);
    int start(void) { return use(); }
    __attribute__((weak)) int level(void) { return 40; }
  user.c: |
    int level(void);
    int use(void) { return level(); }
link:
  liball.a: early.o late.o user.o
  app: main.o liball.a
when:
  - dialect: {member-vs-earlier-member: taken}
    run: {exit: 42}
  - dialect: {member-vs-earlier-member: earlier}
    run: {exit: 41}
