title: A text relocation ends the sharing of the page that it patches, and of no other
rule: pages.shared
arch: [x86_64]
sources:
  count.c:
    cflags: -fno-pic -mcmodel=large
    text: |
      static int total;
      __attribute__((aligned(4096))) int count(void) { return ++total; }
      __attribute__((aligned(4096))) int twice(int n) { return 2 * n; }
      __attribute__((aligned(4096))) void keeps_other_code_off_that_page(void) {}
  main.c: |
    int count(void), twice(int);
    int main(void) { return twice(count()); }
link:
  libcount.so: -shared -z notext count.o
  app: -pie main.o libcount.so
run:
  exit: 2
  pages:
    - at: enter main
      of: libcount.so
      holding: {count: copied, twice: shared}
