title: A relocation reaches a function that a shared library defines
rule: plt.call
matrix:
  - call:
      arch: x86_64
      CODE: |
        call one@PLT; digit
        call 1f; jmp 2f; 1: jmp two@PLT; 2: digit
        lea _GLOBAL_OFFSET_TABLE_(%rip), %r15
        movabs $three@PLTOFF, %rax; add %r15, %rax; call *%rax; digit
    got-call:
      arch: x86_64
      rule: got.slot
      CODE: |
        call *one@GOTPCREL(%rip); digit
        call 1f; jmp 2f; 1: jmp *two@GOTPCREL(%rip); 2: digit
        .data; 1: .quad three; .text; call *1b(%rip); digit
    address:
      arch: x86_64
      only: [fixed]
      rule: relocation.one-address
      CODE: |
        mov $one, %eax; call *%rax; digit
        mov $two, %rax; call *%rax; digit
        .section .rodata; 1: .quad three; .text; call *1b(%rip); digit
    i386-call:
      arch: i386
      CODE: |
        call one@PLT; digit
        call 1f; jmp 2f; 1: jmp two@PLT; 2: digit
        call 1f; jmp 2f; 1: xor %eax, %eax; jz three@PLT; 2: digit
    i386-got-call:
      arch: i386
      rule: got.slot
      CODE: |
        call *one@GOT(%ebx); digit
        call 1f; jmp 2f; 1: jmp *two@GOT(%ebx); 2: digit
        mov three@GOT(%ebx), %eax; call_result; digit
    aarch64-call:
      arch: aarch64
      CODE: |
        bl one; digit
        bl 1f; b 2f; 1: b two; 2: digit
        adrp x0, :got:three; ldr x0, [x0, :got_lo12:three]; call_result; digit
    riscv64-call:
      arch: [riscv32, riscv64]
      CODE: |
        call one@plt; digit
        jal 1f; j 2f; 1: tail two@plt; 2: digit
        slot_address three; call_result; digit
    i386-address:
      arch: i386
      only: [fixed]
      rule: relocation.one-address
      CODE: |
        mov $one, %eax; call_result; digit
        call two; digit
        .section .rodata; 1: .long three; .text; call *1b; digit
    aarch64-address:
      arch: aarch64
      only: [fixed]
      rule: relocation.one-address
      CODE: |
        near_address one; call_result; digit
        near_address two; call_result; digit
        .section .rodata; .balign 8; 1: .quad three; .text; load_pointer 1b; call_result; digit
    riscv64-address:
      arch: [riscv32, riscv64]
      only: [fixed]
      rule: relocation.one-address
      CODE: |
        lui a0, %hi(one); addi a0, a0, %lo(one); call_result; digit
        lla a0, two; call_result; digit
        .section .rodata; .balign 8; 1: .dc.a three; .text; load_pointer 1b; call_result; digit
    thumb-call:
      arch: arm
      CODE: |
        bl one; digit
        bl 1f; b 2f; 1: b.w two; 2: digit
        slot_address three; call_result; digit
    arm-call:
      arch: arm
      CODE: |
        blx 1f; b 3f; .arm; .balign 4; 1: mov r5, lr
        bl one; digit
        bl 1f; b 2f; 1: b two; 2: digit
        cmp r0, r0; bleq three; digit
        bx r5; .thumb; 3:
    arm-address:
      arch: arm
      only: [fixed]
      CODE: |
        movw r0, :lower16:one; movt r0, :upper16:one; call_result; digit
        patched_address two; call_result; digit
        .section .rodata; .balign 4; 1: .long three; .text; load_pointer 1b; call_result; digit
  - fixed: {link: {libother.so: -shared other.o, app: main.o use.o libother.so}}
    pie: {link: {libother.so: -shared other.o, app: -pie main.o use.o libother.so}}
    shared:
      link:
        libother.so: -shared other.o
        libuse.so: -shared use.o libother.so
        app: -pie main.o libuse.so libother.so
  - global: {THERE: "function, .globl"}
    protected: {only: [pie], THERE: "function, .globl, .protected"}
    ifunc: {only: [fixed], THERE: "indirect, .globl"}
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
    usual THERE
run:
  exit: 27
