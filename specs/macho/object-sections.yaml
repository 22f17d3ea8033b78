title: Each section of an object names the segment that it will go to
format: macho
rule: object.sections
sources:
  main.c: |
    int counter = 7;
    static char room[4096];
    const int limit = 9;
    int main(void) { return counter + room[5] + "four"[counter - 7]; }
expect:
  main.o:
    header: {type: object, flags: {subsections_via_symbols: true}}
    commands: {segment_64: present, symtab: present, main: absent}
    sections:
      __TEXT,__text: {type: regular}
      __TEXT,__const: {size: 4, contains: {hex: 09 00 00 00}}
      __TEXT,__cstring: {type: cstring_literals, contains: four}
      __DATA,__data: {size: 4, align: 4}
      __DATA,__bss: {type: zerofill, size: 4096}
run: {exit: 109}
