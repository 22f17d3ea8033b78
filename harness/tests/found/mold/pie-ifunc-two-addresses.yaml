title: A symbol has one address, however it is reached
rule: relocation.one-address
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      lea work(%rip),%rax
      cmp pointer(%rip),%rax
      setne %al; movzbl %al,%eax
      ret
    .type work,@gnu_indirect_function
    work: lea main(%rip),%rax; ret
    .data; .balign 8
    pointer: .quad work
link:
  app: -pie main.o
