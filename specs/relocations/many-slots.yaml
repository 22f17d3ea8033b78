title: A GOT and a PLT that cross pages still lead each reference to its own function
rule: got.slot
arch: [x86_64]
cflags: -Wa,--noexecstack
sources:
  lib.s: |
    .macro define
      .globl f\@
      .type f\@, @function
    f\@: mov $\@, %eax
      ret
    .endm
    .rept 600; define; .endr
  main.s: |
    .macro try
      call f\@@PLT
      cmp $\@, %eax
      jne wrong
    .endm
    .globl main
    main: push %rax
    .rept 600; try; .endr
      mov $42, %eax
    wrong: pop %rcx
      ret
link:
  libmany.so: -shared lib.o
  app: -pie -z now main.o libmany.so
run:
  exit: 42
