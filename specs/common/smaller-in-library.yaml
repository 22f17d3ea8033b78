title: A COMMON variable keeps its size when a library defines the name smaller
rule: resolution.common-largest
matrix:
  - zeroed: {}
    initialised: {VALUE: "= {0x55}"}
cflags: -fcommon
sources:
  lib.c: "int slots[1] VALUE;"
  main.c: |
    enum { COUNT = 1 << 22 };  // So many that an overrun faults, whatever is mapped next.
    int slots[COUNT];
    static int guard;
    int main(void) { for (int i = 0; i < COUNT; i += 1024) slots[i] = 1; return 42 + guard; }
link:
  libslots.so: -shared lib.o
  app: -pie main.o libslots.so
run:
  exit: 42
