title: A weak reference whose definition has gone from its library is zero at run time
rule: load.symbol
sources:
  full.c: int optional = 5;
  less.c: int other;
  main.c:
    cflags: -fPIC
    text: |
      extern int optional __attribute__((weak));
      int main(void) { return &optional ? optional : 9; }
link:
  libparts.so: -shared full.o
  libless.so: -shared less.o
  app: -pie main.o libparts.so
run:
  replace: {libparts.so: libless.so}
  exit: 9
  got:
    - at: enter main
      slots: {optional: zero}
