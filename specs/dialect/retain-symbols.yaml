title: --retain-symbols-file may or may not take a name out of the exports too
rule: export.defined
needs: [--retain-symbols-file]
sources:
  both.c: "int listed(void) { return 40; } int unlisted(void) { return 2; }"
  names: "listed\n"
link:
  libboth.so: -shared both.o --retain-symbols-file names
when:
  - dialect: {retain-symbols: exported}
    expect: {libboth.so: {exports: {listed: true, unlisted: true}}}
  - dialect: {retain-symbols: local}
    expect: {libboth.so: {exports: {listed: true, unlisted: false}}}
