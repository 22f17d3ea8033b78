title: With -fno-plt a call goes straight through the GOT, so it is bound before main
rule: got.slot
arch: [x86_64, i386, aarch64]
cflags: -fno-plt
sources:
  lib.c: |
    int work(void) { return 13; }
  main.c: |
    int work(void);
    int main(void) { return work(); }
link:
  libwork.so: -shared lib.o
  app: -pie -z lazy main.o libwork.so
expect:
  main.o:
    relocations:
      - {type: call, symbol: work, absent: true}
  app:
    relocations:
      - {type: glob_dat, symbol: work}
run:
  exit: 13
  got:
    - {at: enter main, slots: {work: libwork.so}}
  binds: {work: 0}
