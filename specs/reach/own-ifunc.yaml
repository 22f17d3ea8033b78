title: A relocation against an IFUNC of its own module reaches what the resolver returns
rule: relocation.ifunc
matrix:
  - call:
      arch: x86_64
      CODE: |
        call one@PLT; digit
        call *two@GOTPCREL(%rip); digit
        mov three@GOTPCREL(%rip), %rax; call *%rax; digit
    pointer:
      CODE: |
        .data; .balign 8; 1: .dc.a one; 2: .dc.a two
        .section .data.rel.ro, "aw"; .balign 8; 3: .dc.a three; .text
        load_pointer 1b; call_result; digit
        load_pointer 2b; call_result; digit
        load_pointer 3b; call_result; digit
    address:
      arch: x86_64
      only: [fixed]
      CODE: |
        mov $one, %eax; call *%rax; digit
        lea two(%rip), %rax; call *%rax; digit
        .section .rodata; 1: .quad three; .text; call *1b(%rip); digit
    i386-call:
      arch: i386
      CODE: |
        call one@PLT; digit
        call *two@GOT(%ebx); digit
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
      CODE: |
        mov $one, %eax; call_result; digit
        call two; digit
        .section .rodata; 1: .long three; .text; call *1b; digit
    aarch64-address:
      arch: aarch64
      only: [fixed]
      CODE: |
        near_address one; call_result; digit
        near_address two; call_result; digit
        .section .rodata; .balign 8; 1: .quad three; .text; load_pointer 1b; call_result; digit
    riscv64-address:
      arch: [riscv32, riscv64]
      only: [fixed]
      CODE: |
        lui a0, %hi(one); addi a0, a0, %lo(one); call_result; digit
        lla a0, two; call_result; digit
        .section .rodata; .balign 8; 1: .dc.a three; .text; load_pointer 1b; call_result; digit
  # A library makes the program dynamic, so that the loader calls the resolvers.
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
  - fixed: {RESULT: 27, link: {librival.so: -shared rival.o, app: main.o use.o librival.so}}
    pie: {RESULT: 27, link: {app: -pie main.o use.o}}
    shared:
      RESULT: CONTESTED
      link: {libuse.so: -shared use.o, app: -pie main.o rival.o libuse.so}
  - local: {HERE: .local, CONTESTED: 27}
    global: {unless: [fixed], HERE: .globl, CONTESTED: 45}
    hidden: {only: [shared], HERE: ".globl, .hidden", CONTESTED: 27}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    usual indirect, HERE
    begin
    CODE
    finish
  rival.S: |
    #include "items.h"
    rival function, .globl
run:
  exit: RESULT
