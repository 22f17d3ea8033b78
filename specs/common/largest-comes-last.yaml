title: A COMMON variable has the largest size, even when a smaller one comes first
rule: resolution.common-largest
cflags: -fcommon
sources:
  small.c: |
    int before, buffer[1], after;
  main.c: |
    extern int before, after;
    int buffer[64];
    int main(void) {
      for (int i = 0; i < 64; i++) buffer[i] = 1;
      return before || after ? 1 : 64;
    }
expect:
  app:
    symbols:
      buffer: {size: 256}
run:
  exit: 64
