title: Two libraries that are not PIC, both linked at address zero, run together
rule: relocation.text-is-marked
arch: [x86_64]
sources:
  one.c:
    cflags: -fno-pic -mcmodel=large
    text: |
      static int value = 40;
      int one(void) { return value; }
  two.c:
    cflags: -fno-pic -mcmodel=large
    text: |
      static int value = 2;
      int two(void) { return value; }
  main.c: |
    int one(void), two(void);
    int main(void) { return one() + two(); }
link:
  libone.so: -shared -z notext one.o
  libtwo.so: -shared -z notext two.o
  app: -pie main.o libone.so libtwo.so
run:
  exit: 42
