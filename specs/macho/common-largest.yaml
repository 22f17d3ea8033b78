title: COMMON symbols of one name are one variable, of the largest size
format: macho
rule: resolution.common-largest
cflags: -fcommon
sources:
  main.c: |
    int room[2], after;
    void fill(void);
    int main(void) { after = 5; fill(); return room[1] + after; }
  large.c: |
    int room[64];
    void fill(void) { for (int i = 0; i < 64; i++) room[i] = 9; }
expect:
  app:
    resolves: {_room: large.o}
    sections: {__common: {type: zerofill}}
run: {exit: 14}
