title: A large array of zeros has a size but no bytes in the object, and is all there at run time
rule: layout.bss
sources:
  main.c: |
    char arena[16 << 20];
    int before = 7;
    int main(void) {
      arena[sizeof arena - 1] += before;
      return arena[0] + arena[8 << 20] + arena[sizeof arena - 1];
    }
expect:
  main.o:
    sections:
      .bss: {type: nobits, size: 0x1000000}
run:
  exit: 7
