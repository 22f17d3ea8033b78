title: A program has load commands for its segments, its entry point, dyld and libSystem
format: macho
rule: macho.structure
sources:
  main.c: |
    int counter = 7;
    int main(void) { return counter; }
expect:
  app:
    header: {type: execute, entry: _main, flags: {pie: true, twolevel: true, dyldlink: true}}
    commands:
      load_dylinker: /usr/lib/dyld
      load_dylib: /usr/lib/libSystem.B.dylib
      dysymtab: present
      id_dylib: absent
    segments:
      - {name: __PAGEZERO, without: RWX}
      - {name: __TEXT, holds: [__text, _main], flags: RX}
      - {name: __DATA, holds: _counter, flags: RW}
      - {name: __LINKEDIT, flags: R}
      - {flags: RWX, absent: true}
run: {exit: 7}
