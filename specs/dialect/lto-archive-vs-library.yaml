title: A call that only generated code makes goes to a shared library, or to an archive before it
rule: archive.first-wins
arch: x86_64
lto: gcc
sources:
  main.c: |
    volatile double base = 2;
    volatile int exponent = 3;
    int main(void) { return __builtin_powi(base, exponent); }
  member.c:
    text: "double __powidf2(double base, int exponent) { return 41; }"
    cflags: -fno-lto
  shared.c:
    text: "double __powidf2(double base, int exponent) { return 42; }"
    cflags: -fno-lto
link:
  libpower.a: member.o
  libshared.so: -shared shared.o
  app: main.o libpower.a libshared.so
when:
  - dialect: {lto-archive-vs-library: library}
    run: {exit: 42}
  - dialect: {lto-archive-vs-library: member}
    run: {exit: 41}
