title: An access sequence reaches a thread-local variable, relaxed or not
rule: relocation.tls
matrix:
  - general:
      arch: x86_64
      runtime: libc
      CODE: |
        .irp name, one, two, three
          .byte 0x66; lea \name@TLSGD(%rip), %rdi; .byte 0x66, 0x66, 0x48; call __tls_get_addr@PLT
          mov 4(%rax), %eax; digit
        .endr
    general-no-plt:
      arch: x86_64
      runtime: libc
      only: [global, library]
      unless: [fixed]
      CODE: |
        .irp name, one, two, three
          .byte 0x66; lea \name@TLSGD(%rip), %rdi; .byte 0x66, 0x48; call *__tls_get_addr@GOTPCREL(%rip)
          mov 4(%rax), %eax; digit
        .endr
    descriptor:
      arch: x86_64
      CODE: |
        .irp name, one, two, three
          lea \name@TLSDESC(%rip), %rax; call *\name@TLSCALL(%rax)
          mov %fs:4(%rax), %eax; digit
        .endr
    module:
      arch: x86_64
      runtime: libc
      only: [local, hidden]
      CODE: |
        lea one@TLSLD(%rip), %rdi; call __tls_get_addr@PLT; mov %rax, %r12
        mov one@DTPOFF+4(%r12), %eax; digit
        mov two@DTPOFF+4(%r12), %eax; digit
        lea three@TLSLD(%rip), %rdi; call *__tls_get_addr@GOTPCREL(%rip)
        mov three@DTPOFF+4(%rax), %eax; digit
    initial-exec:
      arch: x86_64
      CODE: |
        mov one@GOTTPOFF(%rip), %r9; mov %fs:4(%r9), %eax; digit
        mov %fs:0, %rcx; add two@GOTTPOFF(%rip), %rcx; mov 4(%rcx), %eax; digit
        mov %fs:0, %r12; add three@GOTTPOFF(%rip), %r12; mov 4(%r12), %eax; digit
    local-exec:
      arch: x86_64
      unless: [shared, library]
      CODE: |
        mov %fs:one@TPOFF+4, %eax; digit
        mov %fs:0, %rax; mov two@TPOFF+4(%rax), %eax; digit
        mov $three@TPOFF, %rax; mov %fs:4(%rax), %eax; digit
    i386-general:
      arch: i386
      runtime: libc
      CODE: |
        .irp name, one, two, three
          lea \name@TLSGD(,%ebx,1), %eax; call ___tls_get_addr@PLT; fetch 4; digit
        .endr
    i386-general-no-plt:
      arch: i386
      runtime: libc
      only: [global, library]
      unless: [fixed]
      CODE: |
        .irp name, one, two, three
          lea \name@TLSGD(%ebx), %eax; call *___tls_get_addr@GOT(%ebx); fetch 4; digit
        .endr
    i386-descriptor:
      arch: i386
      CODE: |
        .irp name, one, two, three
          lea \name@TLSDESC(%ebx), %eax; call *\name@TLSCALL(%eax); mov %gs:4(%eax), %eax; digit
        .endr
    i386-module:
      arch: i386
      runtime: libc
      only: [local, hidden]
      CODE: |
        lea one@TLSLDM(%ebx), %eax; call ___tls_get_addr@PLT; mov %eax, %edi
        mov one@DTPOFF+4(%edi), %eax; digit
        mov two@DTPOFF+4(%edi), %eax; digit
        lea three@TLSLDM(%ebx), %eax; call *___tls_get_addr@GOT(%ebx)
        mov three@DTPOFF+4(%eax), %eax; digit
    i386-initial-exec:
      arch: i386
      CODE: |
        mov one@GOTNTPOFF(%ebx), %edi; mov %gs:4(%edi), %eax; digit
        mov %gs:0, %ecx; add two@GOTNTPOFF(%ebx), %ecx; mov 4(%ecx), %eax; digit
        mov three@GOTNTPOFF(%ebx), %eax; mov %gs:4(%eax), %eax; digit
    i386-initial-exec-without-base:
      arch: i386
      only: [fixed]
      CODE: |
        mov one@INDNTPOFF, %edi; mov %gs:4(%edi), %eax; digit
        mov %gs:0, %ecx; add two@INDNTPOFF, %ecx; mov 4(%ecx), %eax; digit
        mov three@INDNTPOFF, %eax; mov %gs:4(%eax), %eax; digit
    i386-local-exec:
      arch: i386
      unless: [shared, library]
      CODE: |
        mov %gs:one@NTPOFF+4, %eax; digit
        mov %gs:0, %eax; mov two@NTPOFF+4(%eax), %eax; digit
        mov $three@NTPOFF, %eax; mov %gs:4(%eax), %eax; digit
    aarch64-descriptor:
      arch: aarch64
      CODE: |
        .irp name, one, two, three
          adrp x0, :tlsdesc:\name; ldr x1, [x0, :tlsdesc_lo12:\name]; add x0, x0, :tlsdesc_lo12:\name
          .tlsdesccall \name; blr x1
          mrs x1, tpidr_el0; add x0, x0, x1; fetch 4; digit
        .endr
    aarch64-initial-exec:
      arch: aarch64
      CODE: |
        .irp name, one, two, three
          adrp x20, :gottprel:\name; mrs x1, tpidr_el0; ldr x20, [x20, :gottprel_lo12:\name]
          add x0, x1, x20; fetch 4; digit
        .endr
    aarch64-local-exec:
      arch: aarch64
      unless: [shared, library]
      CODE: |
        mrs x20, tpidr_el0
        add x0, x20, :tprel_hi12:one; add x0, x0, :tprel_lo12_nc:one; fetch 4; digit
        add x0, x20, :tprel_hi12:two+4; ldr w0, [x0, :tprel_lo12_nc:two+4]; digit
        movz x0, :tprel_g1:three; movk x0, :tprel_g0_nc:three; add x0, x0, x20; fetch 4; digit
    riscv64-general:
      arch: [riscv32, riscv64]
      runtime: libc
      CODE: |
        .irp name, one, two, three
          la.tls.gd a0, \name; call __tls_get_addr@plt; fetch 4; digit
        .endr
    riscv64-initial-exec:
      arch: [riscv32, riscv64]
      CODE: |
        .irp name, one, two, three
          la.tls.ie a0, \name; add a0, a0, tp; fetch 4; digit
        .endr
    riscv64-local-exec:
      arch: [riscv32, riscv64]
      unless: [shared, library]
      CODE: |
        lui a0, %tprel_hi(one+4); add a0, a0, tp, %tprel_add(one+4); lw a0, %tprel_lo(one+4)(a0); digit
        lui s1, %tprel_hi(two); add s1, s1, tp, %tprel_add(two); addi a0, s1, %tprel_lo(two); fetch 4; digit
        .option norelax
        lui a0, %tprel_hi(three+4); add a0, a0, tp, %tprel_add(three+4); lw a0, %tprel_lo(three+4)(a0); digit
  # The library also makes the program dynamic, so that the loader sets the thread pointer.
    arm-general:
      arch: arm
      runtime: libc
      CODE: |
        .irp name, one, two, three
          literal r0, "\name(TLSGD) - 8"; add r0, pc; bl __tls_get_addr; fetch 4; digit
        .endr
    arm-module:
      arch: arm
      runtime: libc
      only: [local, hidden]
      CODE: |
        literal r0, "one(TLSLDM) - 8"; add r0, pc; bl __tls_get_addr; mov r5, r0
        .irp name, one, two, three
          literal r0, "\name(TLSLDO)"; add r0, r5; fetch 4; digit
        .endr
    arm-initial-exec:
      arch: arm
      CODE: |
        .irp name, one, two, three
          literal r0, "\name(GOTTPOFF) - 8"; add r0, pc; fetch 0
          mrc p15, 0, r1, c13, c0, 3; add r0, r1; fetch 4; digit
        .endr
    arm-local-exec:
      arch: arm
      unless: [shared, library]
      CODE: |
        .irp name, one, two, three
          literal r0, "\name(TPOFF) + 4"; mrc p15, 0, r1, c13, c0, 3; add r0, r1; fetch 0; digit
        .endr
  - fixed: {RESULT: 27, link: {libother.so: -shared other.o, app: main.o use.o libother.so}}
    pie: {RESULT: 27, link: {libother.so: -shared other.o, app: -pie main.o use.o libother.so}}
    shared:
      RESULT: CONTESTED
      sources: {rival.S: "#include \"items.h\"\nrival thread_local, .globl\n"}
      link:
        libother.so: -shared other.o
        libuse.so: -shared use.o libother.so
        app: -pie main.o rival.o libuse.so libother.so
  - local: {unless: [pie], HERE: "usual thread_local, .local", CONTESTED: 27}
    global: {unless: [fixed], HERE: "usual thread_local, .globl", CONTESTED: 45}
    hidden: {only: [shared], HERE: "usual thread_local, .globl, .hidden", CONTESTED: 27}
    library: {unless: [shared], THERE: "usual thread_local, .globl"}
sources:
  items.h: {file: items.h}
  main.c: "int reach(void); int main(void) { return reach(); }"
  use.S: |
    #include "items.h"
    thread_local padding, 0, .local
    HERE
    .section .tbss, "awT", %nobits; .balign 32; .zero 5
    begin
    CODE
    finish
  other.S: |
    #include "items.h"
    thread_local padding, 0, .local
    THERE
run:
  exit: RESULT
