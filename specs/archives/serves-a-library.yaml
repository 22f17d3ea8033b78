title: A shared library's reference takes a member, and the program exports it
rule: archive.needed-member
sources:
  lib.c: |
    int callback(void);
    int work(void) { return callback() + 1; }
  callback.c: |
    int callback(void) { return 50; }
  main.c: |
    int work(void);
    int main(void) { return work(); }
link:
  libwork.so: -shared lib.o
  libcallback.a: callback.o
  app: main.o libwork.so libcallback.a
expect:
  app:
    members: [libcallback.a(callback.o)]
    exports: {callback: true}
run:
  exit: 51
