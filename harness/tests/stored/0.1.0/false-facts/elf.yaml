title: False facts about an ELF output, each of which gives a finding
arch: x86_64
cflags: -fno-asynchronous-unwind-tables -fcf-protection=none
sources:
  lib.c: "int price(void) { return 1; }"
  main.c: |
    int price(void), value = 7, *pointer = &value, (*kept)(void);
    int fake(void) { return 2; }
    int main(void) { return price(); }
matrix:
  - files:
      expect:
        app:
          contains: missing
          lacks: price
          header: {type: exec, machine: i386, entry: main}
          sections: {.text: absent, .none: present, .data: {type: nobits, flags: A, size: 1}}
          symbols: {main: absent, none: present, value: {type: func, size: 1, section: .bss}}
          relocations:
            - {type: R_X86_64_JUMP_SLOT, absent: true}
            - {type: R_X86_64_GLOB_DAT, symbol: price}
            - {type: R_X86_64_COPY, symbol: none}
          segments:
            - {type: tls}
            - {type: interp, absent: true}
            - {holds: main, flags: RW}
            - {holds: value, without: W}
            - {type: gnu_relro, holds: value}
          dynamic: {needed: absent, soname: present, runpath: /other, flags_1: now}
    exports:
      expect: {app: {needed: [], exports: {main: true}}}
    slots:
      run:
        binds: {price: 2}
        got:
          - {at: enter main, slots: {price: libshop.so}}
          - {at: leave main, slots: {price: lazy, none: lazy}}
          - {at: enter fake, slots: {price: lazy}}
    rebinding:
      run:
        exit: 1
        rebind:
          - {at: enter main, slot: none, to: fake}
          - {at: enter main, slot: price, to: none}
          - {at: enter main, slot: price, to: fake, keep: none}
          - {at: leave main, slot: price, to: fake, refused: true}
link:
  libshop.so: -shared lib.o
  app: -pie -z lazy -z relro --enable-new-dtags -rpath=/opt main.o libshop.so
