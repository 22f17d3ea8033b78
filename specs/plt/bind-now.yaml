title: Under -z now every slot is bound before main, even one that is never called
rule: plt.bind-now
sources:
  lib.c: |
    int work(void) { return 6; }
    int rest(void) { return 1; }
  main.c: |
    int work(void), rest(void);
    int main(int argc, char **argv) { return argc > 9 ? rest() : work(); }
link:
  libwork.so: -shared lib.o
  app: -z now main.o libwork.so
expect:
  app:
    dynamic: {bind_now: present}
run:
  exit: 6
  got:
    - {at: enter main, slots: {work: libwork.so, rest: libwork.so}}
  binds: {work: 0, rest: 0}
