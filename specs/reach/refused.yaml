title: A field that cannot be right at every load address is refused
rule: relocation.needs-pic
matrix:
  - unsigned: {arch: x86_64, unless: [absolute], CODE: "mov $one, %eax"}
    signed: {arch: x86_64, only: [hidden], CODE: "mov $one, %rax"}
    unsigned-data: {arch: x86_64, only: [hidden], CODE: ".data; .long one; .text"}
    relative: {arch: x86_64, only: [shared], unless: [hidden, absolute], CODE: "mov one(%rip), %eax"}
    distance:
      arch: x86_64
      only: [absolute]
      rule: relocation.absolute-stays
      CODE: "lea one(%rip), %rax"
    # On i386 a field is a whole word, which the loader could patch if it were allowed to.
    i386-relative:
      arch: i386
      STRICT: -z text
      only: [shared]
      unless: [global, hidden, absolute]
      CODE: |
        mov one@GOTOFF(%ebx), %eax
    i386-distance:
      arch: i386
      only: [absolute]
      rule: relocation.absolute-stays
      CODE: |
        .section .rodata; .long one@GOTOFF; .text
    i386-got-without-base:
      arch: i386
      only: [library]
      STRICT: -z text
      CODE: |
        push one@GOT
    aarch64-immediate:
      arch: aarch64
      unless: [absolute]
      CODE: |
        movz x0, :abs_g1:one; movk x0, :abs_g0_nc:one
    aarch64-narrow-data:
      arch: aarch64
      only: [hidden]
      CODE: |
        .data; .word one; .text
    aarch64-relative:
      arch: aarch64
      only: [shared]
      unless: [hidden, absolute]
      CODE: |
        near_address one
    aarch64-distance:
      arch: aarch64
      only: [absolute]
      rule: relocation.absolute-stays
      CODE: |
        adr x0, one
    riscv64-immediate:
      arch: [riscv32, riscv64]
      unless: [absolute]
      CODE: |
        lui a0, %hi(one); addi a0, a0, %lo(one)
    riscv64-narrow-data:
      arch: riscv64
      only: [hidden]
      CODE: |
        .data; .word one; .text
    riscv64-relative:
      arch: [riscv32, riscv64]
      only: [shared]
      unless: [hidden, absolute]
      CODE: |
        lla a0, one
    riscv64-distance:
      arch: [riscv32, riscv64]
      only: [absolute]
      rule: relocation.absolute-stays
      CODE: |
        .section .rodata; .reloc ., R_RISCV_32_PCREL, one; .word 0; .text
    arm-immediate:
      arch: arm
      unless: [absolute]
      CODE: |
        movw r0, :lower16:one; movt r0, :upper16:one
  - pie: {KIND: -pie -e reach}
    shared: {KIND: -shared}
  - global: {THERE: "usual variable, .globl"}
    hidden: {THERE: "usual variable, .globl, .hidden"}
    library:
      THERE: "usual variable, .globl"
      link: {libother.so: -shared other.o, out: KIND STRICT use.o libother.so}
    absolute: {THERE: ".globl one; .hidden one; one = 0x1230"}
runtime: none
sources:
  items.h: {file: items.h}
  use.S: |
    #include "items.h"
    begin
    CODE
    finish
  other.S: |
    #include "items.h"
    THERE
link:
  out: KIND STRICT use.o other.o
expect:
  out:
    error: {kind: needs-pic}
