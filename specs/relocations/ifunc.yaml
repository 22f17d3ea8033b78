title: A call to an IFUNC reaches the function that its resolver returns
rule: relocation.ifunc
runtime: libc
sources:
  pick.c: |
    static int fast(void) { return 44; }
    static int (*choose(void))(void) { return fast; }
    int work(void) __attribute__((ifunc("choose")));
  main.c: |
    int work(void);
    int main(void) { return work(); }
link:
  app: -pie main.o pick.o
expect:
  pick.o:
    symbols:
      work: {type: ifunc}
run:
  exit: 44
