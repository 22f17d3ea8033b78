# Two loads from GOT slots on different pages may not be folded, if their ADRPs stay apart.
cpu: aarch64
rules: [icf.folds-equals]
has_bug: [lld-14, lld-19, lld-22, mold-1.10, mold-2.40]
is_right: [gold-2.40]
lacks_option: [bfd-2.40]
prepare:
  - aarch64-linux-gnu-gcc -Wa,--noexecstack -c main.s
link: aarch64-linux-gnu-gcc -pie main.o -Wl,--icf=all
sources:
  main.s: |2
            .macro chain n
            .section .text.goal\n,"ax"
            .globl goal\n
    goal\n: mov w0, 7
            ret
            .section .text.low\n,"ax"
    low\n:  ldr x0, [x0, :got_lo12:goal\n]
            ret
            .section .text.high\n,"ax"
    high\n: adrp x0, :got:goal\n
            mov x1, \n              // No two of these are alike.
            b low\n
            .data
            .quad high\n
            .endm

            .globl main
    main:   adrp x0, table
            add x0, x0, :lo12:table
            ret

            .data
    table:
            .altmacro
            .set count, 0
            .rept 500               // So many slots cross a page.
            chain %count
            .set count, count + 1
            .endr
