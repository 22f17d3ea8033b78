title: A definition that only an option names is kept
rule: lto.visible
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
  - undefined: {OPTION: -u asked}
    defsym: {OPTION: --defsym=alias=asked}
    exported: {OPTION: -pie --export-dynamic}
sources:
  main.c: "int asked(void) { return 1; } int main(void) { return 42; }"
link:
  app: OPTION main.o
expect:
  app:
    symbols: {asked: present}
run: {exit: 42}
