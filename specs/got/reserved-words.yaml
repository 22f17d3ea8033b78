title: Under lazy binding, the words at DT_PLTGOT are the dynamic section, the link map and the resolver
rule: got.reserved
arch: [x86_64, i386]
sources:
  lib.c: |
    int inner(void) { return 8; }
    int outer(void) { return inner(); }
  main.c: |
    int outer(void);
    int main(void) { return outer(); }
link:
  libouter.so: -shared -z lazy lib.o
  app: -z lazy main.o libouter.so
run:
  exit: 8
  got:
    - {at: enter main, reserved: [dynamic, link-map, resolver]}
    - {at: enter main, of: libouter.so, reserved: [dynamic, link-map, resolver]}
