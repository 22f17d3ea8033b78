title: The PLT and the resolver hand on the caller's return address and arguments as they were
rule: plt.call
arch: [x86_64]
sources:
  lib.c: |
    int check(void *back, long a, long b, long c, long d, long e) {
      return back == __builtin_return_address(0) ? a + b + c + d + e : 0;
    }
  main.s: |
    .globl main
    main: push %rbx
      lea 1f(%rip), %rdi
      mov $1, %esi
      mov $2, %edx
      mov $4, %ecx
      mov $8, %r8d
      mov $16, %r9d
      call check@PLT
    1: pop %rbx
      ret
    .section .note.GNU-stack, "", @progbits
link:
  libcheck.so: -shared lib.o
  app: -pie -z lazy main.o libcheck.so
run:
  exit: 31
  binds: {check: 1}
