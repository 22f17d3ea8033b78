title: Folding does not join the low halves of two GOT loads whose pages stay apart
rule: icf.folds-equals
arch: [aarch64]
needs: [--icf=all]
cflags: -Wa,--noexecstack
matrix:
  # Equal functions are folded, and then so are the loads of their slots, but each keeps its slot.
  - equal-targets: {NUMBER: "7"}
    distinct-targets: {NUMBER: '\@'}
sources:
  main.c: |
    extern struct { int (*(*find)(void))(void); long number; } rows[520];
    int main(void) {
      for (int i = 0; i < 520; i++) if (rows[i].find()() != rows[i].number) return 1;
      return 42;
    }
  rows.s: |
    .macro row
      .section .text.target\@, "ax"
      .globl target\@
      target\@: mov w0, NUMBER; ret
      .section .text.low\@, "ax"
      low\@: ldr x0, [x0, :got_lo12:target\@]; ret
      .section .text.page\@, "ax"
      page\@: adrp x0, :got:target\@; mov x1, \@; b low\@
      .data
      .quad page\@, NUMBER
    .endm
    .data
    .balign 8
    .globl rows
    rows: .rept 520; row; .endr  // More slots than one page holds.
link:
  app: -pie --icf=all main.o rows.o
run:
  exit: 42
