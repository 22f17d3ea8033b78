title: What a later link needs to know survives -r
rule: partial.keeps-meaning
matrix:
  - weak-definition:
      A: "__attribute__((weak)) int level(void) { return 1; }"
      B: "int level(void); int get(void) { return level(); }"
      LATER: "int level(void) { return 42; }"
    weak-reference:
      A: "__attribute__((weak)) extern int level; int *first = &level;"
      B: "extern int *first; int get(void) { return first ? 1 : 42; }"
    common:
      FLAGS: -fcommon
      A: "int level;"
      B: "int level; int get(void) { return level; }"
      LATER: "int level = 42;"
    hidden:
      A: '__attribute__((visibility("hidden"))) int level = 40;'
      B: "int later(void); int get(void) { return later() + 2; }"
      LATER: "extern int level; int later(void) { return level; }"
    section-offsets:
      A: "static int own[3] = {1, 2, 30}; int *first = &own[2];"
      B: "static int own[2] = {3, 12}; extern int *first; int get(void) { return *first + own[1]; }"
    strings:
      FLAGS: -O1
      A: 'const char *first[] = {"same", "(a"};'
      B: 'extern const char *first[]; const char *second[] = {"same", "b\2"}; int get(void) { return first[1][0] + second[1][1]; }'
    thread-local:
      FLAGS: -fPIE
      KIND: -pie
      A: "__thread int level = 40; __thread int zero;"
      B: "extern __thread int level, zero; static __thread int own = 2; int get(void) { return level + zero + own; }"
    collectable:
      FLAGS: -ffunction-sections
      KIND: --gc-sections
      A: "int missing(void); int unused(void) { return missing(); }"
      B: "int get(void) { return 42; }"
cflags: FLAGS
sources:
  a.c: A
  b.c: B
  main.c: "LATER int get(void); int main(void) { return get(); }"
link:
  both.o: -r a.o b.o
  app: KIND both.o main.o
run:
  exit: 42
