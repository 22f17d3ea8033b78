title: An absolute symbol keeps its value wherever its module is loaded
rule: relocation.absolute-stays
matrix:
  - immediate:
      arch: x86_64
      only: [fixed]
      CODE: |
        mov $one, %eax; is 0x1230
        mov $two, %rax; is -0x10
        movabs $three, %rax; is WIDE
    pointer:
      CODE: |
        .data; .balign 8; 1: .dc.a one; 2: .dc.a two; 3: .dc.a three+6; .text
        load_pointer 1b; is 0x1230
        load_pointer 2b; is -0x10
        load_pointer 3b; is WIDE+6
    got:
      CODE: |
        slot_address one; is 0x1230
        slot_address two; is -0x10
        slot_address three; is WIDE
    # These loads may be rewritten, but not to a distance that the load address would change.
    relaxable:
      arch: x86_64
      CODE: |
        mov one@GOTPCREL(%rip), %rax; is 0x1230
        mov one@GOTPCREL(%rip), %r12; mov %r12, %rax; is 0x1230
        xor %eax, %eax; add one@GOTPCREL(%rip), %rax; is 0x1230
    i386-relaxable:
      arch: i386
      CODE: |
        mov one@GOT(%ebx), %eax; is 0x1230
        mov three@GOT(%ebx), %edi; mov %edi, %eax; is WIDE
        xor %eax, %eax; add one@GOT(%ebx), %eax; is 0x1230
    aarch64-relaxable:
      arch: aarch64
      CODE: |
        adrp x0, :got:one; ldr x0, [x0, :got_lo12:one]; is 0x1230
        adrp x0, :got:two; ldr x0, [x0, :got_lo12:two]; is -0x10
        adrp x0, :got:three; ldr x0, [x0, :got_lo12:three]; is WIDE
    aarch64-immediate:
      arch: aarch64
      only: [fixed]
      CODE: |
        near_address one; is 0x1230
        movz x0, :abs_g0_s:two; is -0x10
        movz x0, :abs_g2:three; movk x0, :abs_g1_nc:three; movk x0, :abs_g0_nc:three; is WIDE
    riscv64-immediate:
      arch: [riscv32, riscv64]
      only: [fixed]
      CODE: |
        lui a0, %hi(one); addi a0, a0, %lo(one); is 0x1230
        lui a0, %hi(two); addi a0, a0, %lo(two); is -0x10
        lla a0, one+0x7d0; is 0x1a00
    arm-immediate:
      arch: arm
      only: [fixed]
      CODE: |
        patched_address one; is 0x1230
        movw r0, :lower16:two; movt r0, :upper16:two; is -0x10
        movw r0, :lower16:three+6; movt r0, :upper16:three+6; is WIDE+6
  - fixed: {link: {app: main.o use.o other.o}}
    pie: {link: {app: -pie main.o use.o other.o}}
    shared: {link: {libuse.so: -shared use.o other.o, app: -pie main.o libuse.so}}
  - global: {}
    hidden: {only: [shared], VISIBILITY: ".hidden one, two, three"}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    .macro is value
      equals \value; digit
    .endm
    begin
    CODE
    finish
  other.S: |
    #include "items.h"
    .globl one, two, three
    VISIBILITY
    one = 0x1230; two = -0x10; three = WIDE
run:
  exit: 21 # 1 1 1
