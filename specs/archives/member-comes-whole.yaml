title: A member that is taken for one function brings its other functions and their needs
rule: archive.whole-member
sources:
  main.c: |
    int used(void);
    __attribute__((weak)) int unused(void);
    int main(void) { return used() + (unused ? unused() : 0); }
  pair.c: |
    int helper(void);
    int used(void) { return 1; }
    int unused(void) { return helper(); }
  helper.c: |
    int helper(void) { return 20; }
link:
  libpair.a: pair.o helper.o
  app: main.o libpair.a
expect:
  app:
    members: [libpair.a(pair.o), libpair.a(helper.o)]
run:
  exit: 21
