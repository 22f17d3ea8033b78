title: Processes share a library's position-independent code, and each has its own GOT
rule: pages.shared
sources:
  count.c: |
    int total;
    __attribute__((aligned(4096))) int count(void) { return ++total; }
  main.c: |
    int count(void);
    int main(void) { return count(); }
link:
  libcount.so: -shared count.o
  app: -pie main.o libcount.so
run:
  exit: 1
  pages:
    - at: leave count
      of: libcount.so
      holding: {count: shared}
      got: copied
