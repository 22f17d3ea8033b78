title: A TLS descriptor's address may be loaded into any register before it is moved to %rax
rule: relocation.tls
arch: [x86_64]
runtime: libc
cflags: -Wa,--noexecstack
matrix:
  - low: {REGISTER: "%rcx"}
    high: {REGISTER: "%r9"}
  - own: {link: {app: main.o depth.o}}
    imported: {link: {libdepth.so: -shared depth.o, app: main.o libdepth.so}}
sources:
  main.s: |
    .globl main
    main: push %rax
      lea depth@TLSDESC(%rip), REGISTER
      mov REGISTER, %rax
      call *depth@TLSCALL(%rax)
      mov %fs:(%rax), %eax
      pop %rcx
      ret
  depth.c: "__thread int depth = 42;"
run:
  exit: 42
