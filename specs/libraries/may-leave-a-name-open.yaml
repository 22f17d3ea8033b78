title: A library may leave a name undefined, and the program then exports its definition
rule: library.may-leave-undefined
sources:
  lib.c: |
    int callback(void);
    int work(void) { return callback() + 1; }
  main.c: |
    int work(void);
    int callback(void) { return 20; }
    int main(void) { return work(); }
link:
  libwork.so: -shared lib.o
  app: main.o libwork.so
expect:
  libwork.so:
    symbols:
      callback: {section: undefined}
  app:
    exports: {callback: true}
    symbols:
      work: {section: undefined}
run:
  exit: 21
