title: A member that only removed code has asked for stays in the link, or leaves it
rule: archive.needed-member
arch: x86_64
lto: gcc
sources:
  main.c: |
    extern int present __attribute__((weak));
    int helper(void);
    int unused(void) { return helper(); }
    int main(void) { return &present ? present : 41; }
  helper.c:
    text: "int present = 42; int helper(void) { return 0; }"
    cflags: -fno-lto
link:
  libhelper.a: helper.o
  app: main.o libhelper.a
when:
  - dialect: {lto-unused-member: kept}
    run: {exit: 42}
  - dialect: {lto-unused-member: dropped}
    run: {exit: 41}
