title: Two strong definitions clash, whatever else is true of them
rule: resolution.no-duplicates
matrix:
  - gc-used: {OPTION: --gc-sections, USE: level}
    gc-unused: {OPTION: --gc-sections, USE: "0"}
    library: {OPTION: -shared, USE: level}
    partial: {OPTION: -r, USE: level}
    hidden: {USE: level, MARK: '__attribute__((visibility("hidden")))'}
cflags: -fdata-sections
sources:
  main.c: "extern int level; int main(void) { return USE; }"
  one.c: "int level = 1;"
  two.c: "MARK int level = 1;"
link:
  out: OPTION main.o one.o two.o
expect:
  out:
    error: {kind: duplicate, symbol: level}
