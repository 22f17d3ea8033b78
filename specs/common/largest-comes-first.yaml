title: A later, smaller COMMON does not shrink the variable
rule: resolution.common-largest
cflags: -fcommon
sources:
  main.c: |
    extern int before, after;
    int buffer[64];
    int main(void) {
      for (int i = 0; i < 64; i++) buffer[i] = 1;
      return before || after ? 1 : 64;
    }
  small.c: |
    int before, buffer[1], after;
run:
  exit: 64
