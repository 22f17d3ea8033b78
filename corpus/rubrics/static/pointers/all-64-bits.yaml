title: All the bytes of a pointer are written
rule: relocation.value
vary:
  names: [level, near, far]
  numbers:
    A: 1000000..499999999
    DISTANCE: 0x200000000..0xffffffffff
    CONSTANT: 1000000..499999999
sources:
  main.c: |
    int level = A;
    char *near = (char *)&level;
    char *far = (char *)&level + (long)DISTANCE;
    int main(void) { return (long)far - (long)near == (long)DISTANCE ? 42 : 1; }
    const int unused_constant = CONSTANT;
run: {exit: 42}
