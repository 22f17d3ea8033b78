title: A damaged input is refused, and does not crash the linker
rule: link.ends-cleanly
matrix:
  - object: {BYTES: "\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x01\0\x3e\0\x01\0\0\0"}
    archive: {BYTES: "!<arch>\npart.o/         0           0     0     644     999999    `\n\x7fELF"}
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  damaged.bin: BYTES
link:
  app: main.o damaged.bin
expect:
  app:
    error: {kind: bad-input}
