title: An access sequence reaches a thread-local variable, relaxed or not
rule: relocation.tls
arch: [x86_64]
matrix:
  - general:
      runtime: libc
      CODE: |
        .irp name, one, two, three
          .byte 0x66; lea \name@TLSGD(%rip), %rdi; .byte 0x66, 0x66, 0x48; call __tls_get_addr@PLT
          mov 4(%rax), %eax; digit
        .endr
    general-no-plt:
      runtime: libc
      only: [global, library]
      unless: [fixed]
      CODE: |
        .irp name, one, two, three
          .byte 0x66; lea \name@TLSGD(%rip), %rdi; .byte 0x66, 0x48; call *__tls_get_addr@GOTPCREL(%rip)
          mov 4(%rax), %eax; digit
        .endr
    descriptor:
      CODE: |
        .irp name, one, two, three
          lea \name@TLSDESC(%rip), %rax; call *\name@TLSCALL(%rax)
          mov %fs:4(%rax), %eax; digit
        .endr
    module:
      runtime: libc
      only: [local, hidden]
      CODE: |
        lea one@TLSLD(%rip), %rdi; call __tls_get_addr@PLT; mov %rax, %r12
        mov one@DTPOFF+4(%r12), %eax; digit
        mov two@DTPOFF+4(%r12), %eax; digit
        lea three@TLSLD(%rip), %rdi; call *__tls_get_addr@GOTPCREL(%rip)
        mov three@DTPOFF+4(%rax), %eax; digit
    initial-exec:
      CODE: |
        mov one@GOTTPOFF(%rip), %r9; mov %fs:4(%r9), %eax; digit
        mov %fs:0, %rcx; add two@GOTTPOFF(%rip), %rcx; mov 4(%rcx), %eax; digit
        mov %fs:0, %r12; add three@GOTTPOFF(%rip), %r12; mov 4(%r12), %eax; digit
    local-exec:
      unless: [shared, library]
      CODE: |
        mov %fs:one@TPOFF+4, %eax; digit
        mov %fs:0, %rax; mov two@TPOFF+4(%rax), %eax; digit
        mov $three@TPOFF, %rax; mov %fs:4(%rax), %eax; digit
  # The library also makes the program dynamic, so that the loader sets the thread pointer.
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
    .section .tbss, "awT", @nobits; .balign 32; .zero 5
    begin
    CODE
    finish
  other.S: |
    #include "items.h"
    thread_local padding, 0, .local
    THERE
run:
  exit: RESULT
