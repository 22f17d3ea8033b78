title: The program's second library is asked before a library that its first one needs
rule: load.scope
sources:
  deep.c: int which(void) { return 1; }
  first.c: |
    int which(void);
    int ask(void) { return which(); }
  second.c: int which(void) { return 2; }
  main.c: |
    int ask(void);
    int main(void) { return ask(); }
link:
  libdeep.so: -shared deep.o
  libfirst.so: -shared first.o libdeep.so
  libsecond.so: -shared second.o
  app: -pie main.o libfirst.so libsecond.so -rpath-link .
run:
  exit: 2
  got:
    - at: leave ask
      of: libfirst.so
      slots: {which: libsecond.so}
