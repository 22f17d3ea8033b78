title: A stored address has a base relocation, and a distance has none
format: pe
rule: pe.base-relocation
sources:
  main.c: |
    extern char __ImageBase[];
    int answer = 21;
    int twice(int n) { return 2 * n; }
    int *where = &answer;
    int (*const volatile how)(int) = twice;
    int main(void) { return __ImageBase == (char *)0x140000000 ? 1 : how(*where); }
link:
  app.exe: /base:0x140000000 main.o
expect:
  app.exe:
    header: {base: 0x140000000, movable: true}
    relocations:
      - {section: .data, type: IMAGE_REL_BASED_DIR64}
      - {section: .text, absent: true}
run: {base: moved, exit: 42}
