title: A COMMON variable has the strictest alignment, even when a looser one comes first
rule: resolution.common-alignment
cflags: -fcommon
sources:
  loose.c: |
    int before, page, after;
  strict.c: |
    __attribute__((aligned(4096))) int page;
  main.c: |
    extern int page;
    int *volatile address = &page;
    int main(void) { return (unsigned long)address % 4096 ? 1 : 12; }
expect:
  strict.o:
    symbols:
      page: {section: common, value: 4096}
run:
  exit: 12
