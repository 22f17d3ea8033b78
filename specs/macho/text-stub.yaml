title: A text stub stands for its dylib at link time
format: macho
rule: library.serves-references
sources:
  lib.c: "int work(void) { return 6; }"
  main.c: "int work(void); int main(void) { return work(); }"
  libwork.tbd: |
    --- !tapi-tbd
    tbd-version: 4
    targets: [x86_64-macos, arm64-macos]
    install-name: libwork.dylib
    current-version: 3.1
    exports:
      - targets: [x86_64-macos, arm64-macos]
        symbols: [_work]
    ...
link:
  libwork.dylib: -dylib lib.o
  app: main.o libwork.tbd
expect:
  app: {resolves: {_work: libwork.tbd}, needed: [libwork.dylib]}
run: {exit: 6}
