title: A library's slot for a weak name that no module defines is zero
rule: import.weak-stays-weak
sources:
  lib.c: |
    __attribute__((weak)) extern int missing, offered;
    int probe(void) { return &missing || !&offered ? 1 : offered; }
  main.c: |
    int offered = 25, probe(void);
    int main(void) { return probe(); }
link:
  libprobe.so: -shared lib.o
  app: main.o libprobe.so
expect:
  libprobe.so:
    symbols:
      missing: {bind: weak, section: undefined}
run:
  exit: 25
  got:
    - {at: enter main, of: libprobe.so, slots: {missing: zero, offered: app}}
