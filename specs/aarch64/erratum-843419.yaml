title: An ADRP at the end of a page means the same after the linker has worked round the Cortex-A53
rule: relocation.relaxation
arch: [aarch64]
needs: [--fix-cortex-a53-843419]
cflags: -Wa,--noexecstack
matrix:
  - near: {GAP: 0}
    beyond-adr: {GAP: "0x200000"}
sources:
  main.s: |
    .globl main
    .balign 4096
    .rept 1021; nop; .endr
    main: mov w2, 42
      adrp x0, item
      str xzr, [sp, -8]
      str w2, [x0, :lo12:item]
      ldr w0, [x0, :lo12:item]
      ret
  item.s: ".bss; .balign 8; .zero GAP; .globl item; item: .zero 4"
link:
  app: --fix-cortex-a53-843419 main.o item.o
run:
  exit: 42

