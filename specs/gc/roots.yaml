title: "--gc-sections keeps a section that no code reaches if it is a root"
rule: gc.keeps-reachable
cflags: -Wa,--noexecstack
matrix:
  - retain-flag: {SECTION: '.data.kept, "awR"'}
    undefined-option: {SECTION: '.data.kept, "aw"', OPTION: -u kept}
    export-dynamic: {SECTION: '.data.kept, "aw"', OPTION: -pie --export-dynamic}
    note: {SECTION: '.note.kept, "a", %note'}
sources:
  main.c: "int main(void) { return 42; }"
  kept.s: |
    .section SECTION
    .balign 4
    .globl kept
    kept: .long 4, 12, 0xcafe1a7e
    .asciz "FDO", "still-here!"
link:
  app: --gc-sections OPTION main.o kept.o
expect:
  app:
    contains: still-here!
run:
  exit: 42
