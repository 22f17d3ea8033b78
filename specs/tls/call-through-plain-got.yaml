title: A dynamic TLS sequence may call __tls_get_addr through R_X86_64_GOTPCREL
rule: relocation.tls
arch: [x86_64]
runtime: libc
matrix:
  - general: {MODEL: global-dynamic}
    module: {MODEL: local-dynamic}
cflags: -O1 -fPIC -fno-plt -Wa,-mrelax-relocations=no
sources:
  main.c: |
    __attribute__((tls_model("MODEL"))) __thread int depth = 40, step = 2;
    int main(void) { return depth + step; }
run:
  exit: 42
