title: A first call's integer and floating-point arguments come through the PLT and the resolver
rule: plt.call
sources:
  sum.h: "long sum(long, long, long, long, long, long, long, long, long, double, double);"
  lib.c: |
    #include "sum.h"
    long sum(long a, long b, long c, long d, long e, long f, long g, long h, long i, double x, double y) {
      /* Their bits are compared, as arithmetic on them may need libgcc. */
      int same = *(long long *)&x == 0x401e000000000000 && *(long long *)&y == 0x4004000000000000;
      return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 5 * same;
    }
  main.c: |
    #include "sum.h"
    int main(void) { return sum(9, 8, 7, 6, 5, 4, 3, 2, 1, 7.5, 2.5); }
link:
  libsum.so: -shared lib.o
  app: -pie -z lazy main.o libsum.so
run:
  exit: 170
  binds: {sum: 1}
