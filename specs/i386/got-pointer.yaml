title: Code finds the GOT from its own address, with a thunk of which one copy is kept
rule: relocation.value
arch: [i386]
cflags: -fPIC
matrix:
  - fixed: {link: {app: main.o other.o}}
    collected: {link: {app: -pie --gc-sections main.o other.o}}
    after-partial-link: {link: {both.o: -r main.o other.o, app: -pie both.o}}
sources:
  main.c: "static int own = 40; int other(void); int main(void) { return own++ + other(); }"
  other.c: "static int own = 1; int shown = 1; int other(void) { return own++ + shown; }"
expect:
  other.o:
    relocations:
      - {type: R_386_GOTPC, symbol: _GLOBAL_OFFSET_TABLE_}
      - {type: R_386_GOTOFF}
      - {type: got_slot, symbol: shown}
run:
  exit: 42
