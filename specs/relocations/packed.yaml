title: Packed relative relocations patch every pointer, across gaps and beside one that cannot be packed
rule: relocation.dynamic-is-valid
needs: [-z pack-relative-relocs]
runtime: libc
sources:
  main.c: |
    static char item[200];
    struct { char *run[70]; long gap[130]; char *late; } table = {{[0 ... 69] = item + 1}, {0}, item + 2};
    struct __attribute__((packed, aligned(8))) { char first; char *pointer; } odd = {0, item + 3};
    int main(void) {
      for (int i = 0; i < 70; i++) if (table.run[i] != item + 1) return 1;
      for (int i = 0; i < 130; i++) if (table.gap[i]) return 2;
      return table.late == item + 2 && odd.pointer == item + 3 ? 42 : 3;
    }
link:
  app: -pie -z pack-relative-relocs main.o
run:
  exit: 42
