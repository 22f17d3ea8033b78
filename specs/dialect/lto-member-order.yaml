title: A member that only generated code needs joins at its archive, after that code, or before it
rule: layout.start-stop
arch: x86_64
lto: gcc
sources:
  main.c: |
    __attribute__((used, section("marks"))) int own;
    volatile double base = 2;
    volatile int exponent = 3;
    int beside(int *);
    int main(void) { base = __builtin_powi(base, exponent); return beside(&own); }
  middle.c:
    text: |
      __attribute__((section("marks"))) int middle;
      extern int late __attribute__((weak));
      int beside(int *own) { long step = (long)&late - (long)own; return 42 + (step == 4) - (step == -4); }
    cflags: -fno-lto
  power.c:
    text: |
      __attribute__((section("marks"))) int late;
      double __powidf2(double base, int exponent) { return base; }
    cflags: -fno-lto
  end.c:
    text: '__attribute__((section("marks"))) int end_mark;'
    cflags: -fno-lto
link:
  libpower.a: power.o
  app: main.o middle.o libpower.a end.o
when:
  - dialect: {lto-member-order: archive}
    run: {exit: 42}
  - dialect: {lto-member-order: after}
    run: {exit: 43}
  - dialect: {lto-member-order: before}
    run: {exit: 41}
