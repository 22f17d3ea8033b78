title: A relocation against a weak name that nothing defines gives zero
rule: resolution.weak-undefined-is-zero
matrix:
  - absolute:
      arch: x86_64
      only: [fixed]
      CODE: |
        mov $one, %eax; is 0
        mov $two+8, %rax; is 8
        lea three(%rip), %rax; is 0
    pointer:
      CODE: |
        .data; .balign 8; 1: .dc.a one; 2: .dc.a two+PAST
        .section .data.rel.ro, "aw"; .balign 8; 3: .dc.a three; .text
        load_pointer 1b; is 0
        load_pointer 2b; is PAST
        load_pointer 3b; is 0
    got:
      arch: x86_64
      CODE: |
        push one@GOTPCREL(%rip); pop %rax; is 0
        mov two@GOTPCREL(%rip), %rax; is 0
        xor %eax, %eax; cmpq $0, three@GOTPCREL(%rip); je 1f; call three@PLT; 1: is 0
    i386-absolute:
      arch: i386
      only: [fixed]
      CODE: |
        mov $one, %eax; is 0
        mov $two+8, %eax; is 8
        mov three@GOT, %eax; is 0
    i386-got:
      arch: i386
      CODE: |
        slot_address one; is 0
        mov two@GOT(%ebx), %eax; is 0
        xor %eax, %eax; cmpl $0, three@GOT(%ebx); je 1f; call three@PLT; 1: is 0
    aarch64-got:
      arch: aarch64
      CODE: |
        slot_address one; is 0
        adrp x0, :got:two; ldr x0, [x0, :got_lo12:two]; is 0
        slot_address three; cbz x0, 1f; bl three; 1: is 0
    riscv64-absolute:
      arch: [riscv32, riscv64]
      only: [fixed]
      CODE: |
        lui a0, %hi(one); addi a0, a0, %lo(one); is 0
        lui a0, %hi(two+8); addi a0, a0, %lo(two+8); is 8
        lla a0, three; is 0
    riscv64-got:
      arch: [riscv32, riscv64]
      CODE: |
        slot_address one; is 0
        .option pic; la a0, two; is 0
        slot_address three; beqz a0, 1f; call three@plt; 1: is 0
    arm-got:
      arch: arm
      CODE: |
        slot_address one; is 0
        slot_address two; is 0
        slot_address three; cbz r0, 1f; bl three; 1: is 0
    arm-absolute:
      arch: arm
      only: [fixed]
      CODE: |
        patched_address one; is 0
        movw r0, :lower16:two+8; movt r0, :upper16:two+8; is 8
        slot_address three; is 0
  - fixed: {link: {app: main.o use.o}}
    pie: {link: {app: -pie main.o use.o}}
    shared: {link: {libuse.so: -shared use.o, app: -pie main.o libuse.so}}
  - default: {}
    hidden: {unless: [fixed], VISIBILITY: ".hidden one, two, three"}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    #ifdef __riscv
    #define PAST 0 /* glibc drops the addend of a name that it does not find. */
    #else
    #define PAST 8
    #endif
    .macro is value
      equals \value; digit
    .endm
    .weak one, two, three
    VISIBILITY
    begin
    CODE
    finish
run:
  exit: 21 # 1 1 1
