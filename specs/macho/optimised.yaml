title: Optimised code keeps its meaning where the linker shortens its GOT loads and address pairs
format: macho
rule: relocation.relaxation
cflags: -O2
sources:
  lib.c: "int imported = 7;"
  data.c: "int level = 3; long wide[] = {4, 5}; char small[] = {1, 2, 6};"
  main.c: |
    extern int level, imported;
    extern long wide[];
    extern char small[];
    int own[] = {10, 20};
    __attribute__((noinline)) int *place(void) { return &own[1]; }
    __attribute__((noinline)) void put(int n) { level = n; own[0] = n; }
    int main(int count, char **words) { put(count + 1); return level + wide[1] + small[2] + *place() + own[0] + imported; }
link:
  libimported.dylib: -dylib lib.o
  app: main.o data.o libimported.dylib
run: {exit: 42}
