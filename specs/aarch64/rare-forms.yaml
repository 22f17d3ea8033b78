title: The forms that compilers use only when asked reach their symbols too
rule: relocation.value
arch: [aarch64]
runtime: libc
matrix:
  - tiny: {FLAGS: -mcmodel=tiny}
    large: {only: [fixed], FLAGS: -mcmodel=large}
    small-got: {FLAGS: -fpic}
    traditional-tls: {needs_cflags: -mtls-dialect=trad, FLAGS: -fPIC, LOCAL: __thread}
    tls-in-12-bits: {only: [fixed], FLAGS: -mtls-size=12, LOCAL: __thread}
    tls-in-32-bits: {only: [fixed], FLAGS: -mtls-size=32, LOCAL: __thread}
  - fixed: {link: {app: main.o other.o}}
    shared: {link: {libother.so: -shared other.o, app: -pie main.o libother.so}}
sources:
  main.c: "int sum(int); int main(void) { return sum(2); }"
  other.c:
    cflags: FLAGS
    text: |
      LOCAL int shown = 30;
      static LOCAL int own = 10;
      int sum(int x) { return x + shown + own++; }
run:
  exit: 42
