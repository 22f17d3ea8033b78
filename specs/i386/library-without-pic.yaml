title: On i386 any code can go into a library, at the price of text relocations
rule: relocation.text-is-marked
arch: [i386]
matrix:
  - allowed:
      OPTION: notext
      link: {libcount.so: -shared -z OPTION count.o, app: -pie main.o libcount.so}
      expect:
        libcount.so:
          dynamic: {textrel: present}
          relocations: [{type: R_386_RELATIVE}, {type: R_386_32, symbol: step}]
      run:
        exit: 42
        pages: [{at: enter main, of: libcount.so, holding: {count: copied, twice: shared}}]
    forbidden:
      OPTION: text
      link: {libcount.so: -shared -z OPTION count.o}
      expect: {libcount.so: {error: {kind: needs-pic}}}
sources:
  count.c:
    cflags: -fno-pic
    text: |
      static int total = 20;
      extern int step;
      __attribute__((aligned(4096))) int count(void) { return total += step; }
      __attribute__((aligned(4096))) int twice(int n) { return 2 * n; }
      __attribute__((aligned(4096))) void keeps_other_code_off_that_page(void) {}
  main.c: "int step = 1, count(void), twice(int); int main(void) { return twice(count()); }"
