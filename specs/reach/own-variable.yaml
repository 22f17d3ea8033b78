title: A relocation reaches a variable that its own module defines
rule: relocation.value
matrix:
  - absolute:
      arch: x86_64
      only: [fixed]
      CODE: |
        mov $one+4, %eax; mov (%rax), %eax; digit
        mov $two+4, %rax; mov (%rax), %eax; digit
        movabs $three+4, %rax; mov (%rax), %eax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_32}, {type: R_X86_64_32S}, {type: R_X86_64_64}]}}
    pointer:
      CODE: |
        .data; .balign 8; 1: .dc.a one+4; .byte 0; 2: .dc.a two-4
        .section .data.rel.ro, "aw"; .balign 8; 3: .dc.a three; .text
        load_pointer 1b; fetch 0; digit
        load_pointer 2b; fetch 8; digit
        load_pointer 3b; fetch 4; digit
      expect: {use.o: {relocations: [{type: word}]}}
    relative:
      arch: x86_64
      only: [local, hidden, overridden]
      CODE: |
        .section .rodata; 1: .quad two+4-.; .text
        mov one+4(%rip), %eax; digit
        lea 1b(%rip), %rax; add (%rax), %rax; mov (%rax), %eax; digit
        lea _GLOBAL_OFFSET_TABLE_(%rip), %r15
        movabs $three@GOTOFF, %rax; mov 4(%rax,%r15), %eax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_PC32}, {type: R_X86_64_PC64}, {type: R_X86_64_GOTOFF64}]}}
    got:
      arch: x86_64
      CODE: |
        slot_address one; mov 4(%rax), %eax; digit
        mov two@GOTPCREL(%rip), %r12; mov 4(%r12), %eax; digit
        xor %eax, %eax; add three@GOTPCREL(%rip), %rax; mov 4(%rax), %eax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_GOTPCREL}, {type: R_X86_64_REX_GOTPCRELX}]}}
    large-got:
      arch: x86_64
      only: [global, hidden]
      CODE: |
        1: lea 1b(%rip), %r15; movabs $_GLOBAL_OFFSET_TABLE_-1b, %rax; add %rax, %r15
        movabs $one@GOT, %rax; mov (%rax,%r15), %rax; mov 4(%rax), %eax; digit
        mov two@GOT(%r15), %rax; mov 4(%rax), %eax; digit
        movabs $three@GOT, %rax; push (%rax,%r15); pop %rax; mov 4(%rax), %eax; digit
      expect: {use.o: {relocations: [{type: R_X86_64_GOTPC64}, {type: R_X86_64_GOT64}, {type: R_X86_64_GOT32}]}}
    i386-absolute:
      arch: i386
      only: [fixed]
      CODE: |
        mov one+4, %eax; digit
        mov $two+4, %eax; fetch 0; digit
        mov $three-4, %eax; fetch 8; digit
    aarch64-absolute:
      arch: aarch64
      only: [fixed]
      CODE: |
        movz x0, :abs_g3:one+4; movk x0, :abs_g2_nc:one+4
        movk x0, :abs_g1_nc:one+4; movk x0, :abs_g0_nc:one+4; fetch 0; digit
        movz x0, :abs_g1:two; movk x0, :abs_g0_nc:two; fetch 4; digit
        .section .rodata; .balign 4; 1: .word three+4; .text; near_address 1b; fetch 0; fetch 0; digit
    riscv64-absolute:
      arch: [riscv32, riscv64]
      only: [fixed]
      CODE: |
        lui a0, %hi(one+4); lw a0, %lo(one+4)(a0); digit
        lui s1, %hi(two); addi a0, s1, %lo(two); fetch 4; digit
        .option norelax; lui a0, %hi(three+4); lw a0, %lo(three+4)(a0); digit
    i386-relative:
      arch: i386
      only: [local, hidden, overridden]
      CODE: |
        mov one@GOTOFF+4(%ebx), %eax; digit
        near_address two+4; fetch 0; digit
        lea three@GOTOFF(%ebx), %eax; fetch 4; digit
    aarch64-relative:
      arch: aarch64
      only: [local, hidden, overridden]
      CODE: |
        adrp x0, one+4; ldr w0, [x0, :lo12:one+4]; digit
        near_address two; fetch 4; digit
        ldr w0, three+4; digit
    riscv64-relative:
      arch: [riscv32, riscv64]
      only: [local, hidden, overridden]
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
      unless: [local] # GNU as would name the section with an addend, on which linkers disagree.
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
    arm-relative:
      arch: arm
      only: [local, hidden, overridden]
      CODE: |
        near_address one+4; fetch 0; digit
        movw r0, :lower16:two-(1f+4); movt r0, :upper16:two-(1f+4); 1: add r0, pc; fetch 4; digit
        literal r5, "_GLOBAL_OFFSET_TABLE_ - (1f + .Lahead)"; 1: add r5, pc
        literal r0, three(GOTOFF); add r0, r5; fetch 4; digit
  - fixed: {RESULT: 27, link: {app: main.o use.o other.o}}
    pie: {RESULT: 27, link: {app: -pie main.o use.o other.o}}
    # The program has rivals, which win wherever the library's names can be preempted.
    shared:
      RESULT: CONTESTED
      sources: {rival.S: "#include \"items.h\"\nrival variable, .globl\n"}
      link: {libuse.so: -shared use.o other.o, app: -pie main.o rival.o libuse.so}
  - local: {HERE: "usual variable, .local", CONTESTED: 27}
    global: {HERE: "usual variable, .globl", CONTESTED: 45}
    weak: {only: [shared], THERE: "usual variable, .weak", CONTESTED: 45}
    hidden: {unless: [fixed], THERE: "usual variable, .globl, .hidden", CONTESTED: 27}
    protected: {only: [shared], THERE: "usual variable, .globl, .protected", CONTESTED: 27}
    overridden: {unless: [shared], HERE: "rival variable, .weak", THERE: "usual variable, .globl"}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    HERE
    begin
    CODE
    finish
  other.S: |
    #include "items.h"
    THERE
run:
  exit: RESULT
