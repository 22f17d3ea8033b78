title: An export may have another name than its symbol
format: pe
rule: pe.export
sources:
  lib.c: |
    int work_v2(void) { return 2; }
  lib.def: |
    EXPORTS
      work = work_v2
  main.c: |
    int work(void);
    int main(void) { return work(); }
link:
  lib.dll: /dll /def:lib.def lib.o
  app.exe: main.o lib.lib
expect:
  lib.dll:
    exports: {work: {forward: none}, work_v2: false}
run:
  exit: 2
  got:
    - {at: enter work_v2, slots: {work: lib.dll}}
