title: A program whose code is put at the usual address of its headers runs
rule: structure.segments
arch: x86_64
needs: [-Ttext=0x200000]
runtime: none
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl _start
    _start: mov $42, %edi
    mov $60, %eax
    syscall
link:
  app: -Ttext=0x200000 main.o
run:
  exit: 42
