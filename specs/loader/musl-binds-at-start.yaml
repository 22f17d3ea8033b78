title: musl binds every slot before main, even under -z lazy, and installs no resolver
rule: plt.bind-now
arch: [x86_64]
runtime: libc
loader: musl
sources:
  parts.c: |
    int called(void) { return 7; }
    int never(void) { return 1; }
  main.c: |
    int called(void), never(void);
    int main(int argc, char **argv) { return argc > 9 ? never() : called(); }
link:
  libparts.so: -shared parts.o
  app: -pie -z lazy main.o libparts.so
run:
  exit: 7
  got:
    - at: enter main
      reserved: [dynamic, zero, zero]
      slots: {called: libparts.so, never: libparts.so}
  binds: {called: 0, never: 0}
