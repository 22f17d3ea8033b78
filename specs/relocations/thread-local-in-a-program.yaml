title: A program's thread-local variables are reached alike by code that was compiled for a library
rule: relocation.tls
runtime: libc
sources:
  main.c: |
    __thread int start = 5;
    __thread __attribute__((aligned(64))) int zeroed;
    int bump(void);
    int main(void) { zeroed += bump(); return start + zeroed + (long)&zeroed % 64; }
  bump.c:
    cflags: -fPIC
    text: |
      extern __thread int start;
      static __thread int own = 30;
      int bump(void) { start++; return own; }
expect:
  main.o:
    sections:
      .tdata: {flags: WAT, type: progbits}
      .tbss: {flags: WAT, type: nobits}
run:
  exit: 36
