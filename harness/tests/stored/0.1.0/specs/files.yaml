title: Facts about stages, objects, a library and a program
rule: library.needed
arch: x86_64
needs: [-z relro]
runtime: bare
loader: glibc
cflags: -fno-asynchronous-unwind-tables -fcf-protection=none
sources:
  shop.c: {file: shop.c, cflags: [-DSTEP=1]}
  shop.map: "V1 { global: price; stock; local: *; };"
  spare.c: "int spare(void) { return 4; }"
  main.c:
    text: |
      int price(void), spare(void), value = 7, *const pointer = &value;
      int main(void) { return price() + spare(); }
link:
  libspare.a: --thin spare.o
  libshop.so: -shared -soname=libshop.so --version-script=shop.map shop.o
  app: [-pie, -z, relro, -znow, -rpath=/opt/shop, --enable-new-dtags, main.o, libspare.a, libshop.so]
expect:
  shop.i: {contains: return 1, lacks: [STEP]}
  main.o:
    header: {type: rel, machine: x86_64}
    sections: {.data: {type: progbits, flags: WA, size: 4, align: 4, contains: {hex: 07 00}}}
    symbols:
      value: {bind: global, type: object, visibility: default, section: .data, size: 4, value: 0}
    relocations:
      - {section: .text, type: R_X86_64_PLT32, symbol: price, addend: -4}
      - {section: .data, absent: true}
  libshop.so:
    exports: {price: "@@V1", stock: true, secret: false}
    dynamic: {soname: libshop.so}
  app:
    header: {type: dyn, entry: _start}
    resolves: {price: libshop.so, spare: libspare.a(spare.o)}
    members: [libspare.a(spare.o)]
    needed: [libshop.so]
    symbols: {main: present, secret: absent}
    segments:
      - {type: gnu_relro, holds: pointer}
      - {holds: main, without: W}
      - {holds: value, flags: RW}
      - {type: tls, absent: true}
    dynamic: {bind_now: present, textrel: absent, runpath: /opt/shop, flags_1: now}
run: {exit: 5, stdout: "", binds: {price: 0}}
