title: A pair of relocations gives the distance between atoms of two segments
format: macho
rule: relocation.value
sources:
  table.s: |
    .section __TEXT,__const
    .globl _distances
    .p2align 3
    _distances:
      .quad _level - _distances + 4
      .long _level - _distances
    .data
    _level: .long 3, 40
    .subsections_via_symbols
  main.c: |
    extern const struct { long wide; int narrow; } distances;
    static int at(long distance) { return *(int *)((char *)&distances + distance); }
    int main(void) { return at(distances.wide) + at(distances.narrow); }
run: {exit: 43}
