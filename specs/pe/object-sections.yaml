title: A COFF object keeps code, constants, variables and zeros in sections of their own
format: pe
rule: object.sections
sources:
  main.c: |
    const char word[] = "constant";
    int set = 5;
    static int unset;
    int main(void) { return word[0] + set + unset++; }
expect:
  main.o:
    header: {type: object, machine: x86_64}
    sections:
      .text: {type: code, flags: RX, comdat: none}
      .rdata: {type: data, flags: R, contains: constant}
      .data: {type: data, flags: RW, contains: {hex: 05 00 00 00}}
      .bss: {type: bss, flags: RW}
  app.exe:
    header: {type: exe, entry: mainCRTStartup, movable: true}
    sections:
      .text: {flags: RX}
      .rdata: {flags: R, contains: constant}
      .drectve: absent
run: {exit: 104}
