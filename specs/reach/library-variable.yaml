title: A relocation reaches a variable that a shared library defines
rule: library.serves-references
matrix:
  - absolute:
      arch: x86_64
      only: [fixed]
      rule: relocation.copy
      CODE: |
        mov $one+4, %eax; mov (%rax), %eax; digit
        mov $two+4, %rax; mov (%rax), %eax; digit
        movabs $three+4, %rax; mov (%rax), %eax; digit
    relative:
      arch: x86_64
      unless: [shared]
      rule: relocation.copy
      CODE: |
        .section .rodata; 1: .quad two+4-.; 2: .long three+4-.; .text
        mov one+4(%rip), %eax; digit
        lea 1b(%rip), %rax; add (%rax), %rax; mov (%rax), %eax; digit
        lea 2b(%rip), %rcx; movslq (%rcx), %rax; mov (%rax,%rcx), %eax; digit
    pointer:
      CODE: |
        .data; .balign 8; 1: .dc.a one+4; .byte 0; 2: .dc.a two-4
        .section .data.rel.ro, "aw"; .balign 8; 3: .dc.a three; .text
        load_pointer 1b; fetch 0; digit
        load_pointer 2b; fetch 8; digit
        load_pointer 3b; fetch 4; digit
    got:
      arch: x86_64
      CODE: |
        push one@GOTPCREL(%rip); pop %rax; mov 4(%rax), %eax; digit
        mov two@GOTPCREL(%rip), %r12; mov 4(%r12), %eax; digit
        lea _GLOBAL_OFFSET_TABLE_(%rip), %r15
        movabs $three@GOT, %rax; mov (%rax,%r15), %rax; mov 4(%rax), %eax; digit
    i386-absolute:
      arch: i386
      only: [fixed]
      rule: relocation.copy
      CODE: |
        mov one+4, %eax; digit
        mov $two+4, %eax; fetch 0; digit
        mov $three-4, %eax; fetch 8; digit
    aarch64-absolute:
      arch: aarch64
      only: [fixed]
      rule: relocation.copy
      CODE: |
        movz x0, :abs_g3:one+4; movk x0, :abs_g2_nc:one+4
        movk x0, :abs_g1_nc:one+4; movk x0, :abs_g0_nc:one+4; fetch 0; digit
        movz x0, :abs_g1:two; movk x0, :abs_g0_nc:two; fetch 4; digit
        adrp x0, three+4; ldr w0, [x0, :lo12:three+4]; digit
    aarch64-narrow-data:
      arch: aarch64
      only: [fixed]
      rule: relocation.copy
      CODE: |
        .irp name, one, two, three
          .section .rodata; .balign 4; 1: .word \name+4; .text; near_address 1b; fetch 0; fetch 0; digit
        .endr
    riscv64-absolute:
      arch: [riscv32, riscv64]
      only: [fixed]
      rule: relocation.copy
      CODE: |
        lui a0, %hi(one+4); lw a0, %lo(one+4)(a0); digit
        lui s1, %hi(two); addi a0, s1, %lo(two); fetch 4; digit
        .option norelax; lui a0, %hi(three+4); lw a0, %lo(three+4)(a0); digit
    aarch64-relative:
      arch: aarch64
      only: [fixed]
      rule: relocation.copy
      CODE: |
        adrp x0, one+4; ldr w0, [x0, :lo12:one+4]; digit
        near_address two; fetch 4; digit
        ldr w0, three+4; digit
    riscv64-relative:
      arch: [riscv32, riscv64]
      only: [fixed]
      rule: relocation.copy
      CODE: |
        lw a0, one+4; digit
        lla a0, two; fetch 4; digit
        1: auipc s1, %pcrel_hi(three+4); li a0, 0; lw a0, %pcrel_lo(1b)(s1); digit
    i386-got:
      arch: i386
      CODE: |
        push one@GOT(%ebx); pop %eax; fetch 4; digit
        mov two@GOT(%ebx), %edi; mov 4(%edi), %eax; digit
        xor %eax, %eax; add three@GOT(%ebx), %eax; fetch 4; digit
    i386-got-without-base:
      arch: i386
      only: [fixed]
      CODE: |
        push one@GOT; pop %eax; fetch 4; digit
        mov two@GOT, %edi; mov 4(%edi), %eax; digit
        xor %eax, %eax; add three@GOT, %eax; fetch 4; digit
    aarch64-got:
      arch: aarch64
      CODE: |
        adrp x0, :got:one; ldr x0, [x0, :got_lo12:one]; fetch 4; digit
        adrp x20, :got:two; mov x0, 0; ldr x0, [x20, :got_lo12:two]; fetch 4; digit
        adrp x20, _GLOBAL_OFFSET_TABLE_; ldr x0, [x20, :gotpage_lo15:three]; fetch 4; digit
    riscv64-got:
      arch: [riscv32, riscv64]
      CODE: |
        slot_address one; fetch 4; digit
        .option pic; la a0, two; fetch 4; digit
        1: auipc s1, %got_pcrel_hi(three); li a0, 0; LOAD_WORD a0, %pcrel_lo(1b)(s1); fetch 4; digit
    arm-absolute:
      arch: arm
      only: [fixed]
      CODE: |
        movw r0, :lower16:one+4; movt r0, :upper16:one+4; fetch 0; digit
        movw r0, :lower16:two-4; movt r0, :upper16:two-4; fetch 8; digit
        patched_address three+4; fetch 0; digit
    arm-got:
      arch: arm
      CODE: |
        slot_address one; fetch 4; digit
        literal r5, "_GLOBAL_OFFSET_TABLE_ - (1f + .Lahead)"; 1: add r5, pc
        literal r0, two(GOT); ldr r0, [r5, r0]; fetch 4; digit
        literal r0, three(GOT); ldr r0, [r5, r0]; fetch 4; digit
  - fixed: {link: {libother.so: -shared other.o, app: main.o use.o libother.so}}
    pie: {link: {libother.so: -shared other.o, app: -pie main.o use.o libother.so}}
    shared:
      link:
        libother.so: -shared other.o
        libuse.so: -shared use.o libother.so
        app: -pie main.o libuse.so libother.so
  - global: {THERE: .globl}
    weak: {only: [relative, i386-absolute, arm-absolute, aarch64-relative, riscv64-relative], THERE: .weak}
    protected: {only: [got, i386-got, arm-got, aarch64-got, riscv64-got], THERE: ".globl, .protected"}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    begin
    CODE
    finish
  other.S: |
    #include "items.h"
    usual variable, THERE
run:
  exit: 27
