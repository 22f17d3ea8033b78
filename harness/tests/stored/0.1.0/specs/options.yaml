title: Options that a linker may drop
cflags: -fno-asynchronous-unwind-tables
matrix:
  - collected:
      link: {app: --gc-sections main.o extra.o}
      expect: {app: {sections: {.extra: absent}, symbols: {extra: absent}, lacks: never used}}
    whole:
      link: {libextra.a: extra.o, app: main.o --whole-archive libextra.a --no-whole-archive}
      expect: {app: {members: [libextra.a(extra.o)], contains: never used}}
    bound:
      link: {libextra.so: -shared extra.o, app: -znow -rpath=/opt/extra main.o libextra.so}
      expect: {app: {dynamic: {bind_now: present, flags_1: now}}}
    folded: {needs: [--icf=all], link: {app: --icf=all main.o}}
    stripped: {link: {app: -s main.o}, expect: {app: {symbols: {main: {type: func}}}}}
    riscv: {arch: riscv64}
sources:
  main.c: "int main(void) { return *(volatile int *)0; }"
  extra.c: '__attribute__((section(".extra"))) char extra[] = "never used";'
run: {signal: SIGSEGV}
