title: A PLT entry whose index needs more than a byte still binds its own function
rule: plt.lazy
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
    .rept 300; define; .endr
  main.s: |
    .macro try
      call f\@@PLT
      cmp $\@, %eax
      jne wrong
    .endm
    .globl main
    main: push %rax
    .rept 300; try; .endr
      mov $42, %eax
    wrong: pop %rcx
      ret
link:
  libmany.so: -shared lib.o
  app: -z lazy main.o libmany.so
run:
  exit: 42
