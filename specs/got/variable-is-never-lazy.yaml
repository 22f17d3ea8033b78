title: A variable's slot is filled before main, even when functions are bound lazily
rule: got.slot
cflags: -fPIC
sources:
  lib.c: |
    int limit = 4;
    int rate(void) { return 3; }
  main.c: |
    extern int limit;
    int rate(void);
    int main(void) { return limit * rate(); }
link:
  libx.so: -shared lib.o
  app: -pie -z lazy main.o libx.so
run:
  exit: 12
  got:
    - {at: enter main, slots: {limit: libx.so, rate: lazy}}
