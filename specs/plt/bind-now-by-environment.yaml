title: LD_BIND_NOW binds a lazy program's slots before main, and no resolver is installed
rule: plt.bind-now
arch: [x86_64, i386]
sources:
  lib.c: |
    int work(void) { return 6; }
  main.c: |
    int work(void);
    int main(void) { return work(); }
link:
  libwork.so: -shared lib.o
  app: -z lazy main.o libwork.so
expect:
  app:
    dynamic: {bind_now: absent}
run:
  env: {LD_BIND_NOW: 1}
  exit: 6
  got:
    - at: enter main
      reserved: [dynamic, zero, zero]
      slots: {work: libwork.so}
  binds: {work: 0}
