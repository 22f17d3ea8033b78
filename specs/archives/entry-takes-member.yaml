title: The entry point's name takes a member, though no object refers to it
rule: archive.needed-member
arch: [x86_64]
runtime: none
cflags: -Wa,--noexecstack
sources:
  data.c: "int status = 42;"
  begin.s: |
    .globl begin
    begin: mov status(%rip), %edi
      mov $231, %eax
      syscall
link:
  libbegin.a: begin.o
  app: -e begin data.o libbegin.a
run:
  exit: 42
