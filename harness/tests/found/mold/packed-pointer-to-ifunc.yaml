# linkspec fuzz found: R_X86_64_RELATIVE at 0x34f0 and R_X86_64_IRELATIVE patch one place differently
title: Each dynamic relocation has a known type, and patches a place that the link asks to have patched
rule: relocation.dynamic-is-valid
needs: [-z pack-relative-relocs]
arch: x86_64
cflags: -Wa,--noexecstack
sources:
  main.s: |
    .globl main; .type main,@function; main:
      .pushsection .data; .balign 8; 1: .quad fn2; .popsection; mov 1b(%rip),%rax
      ret
    .text; .globl fn2; .type fn2,@gnu_indirect_function
    fn2: lea 1f(%rip),%rax; ret; 1: mov $'a',%eax; ret; .size fn2,.-fn2
link:
  app: -pie -z pack-relative-relocs main.o
