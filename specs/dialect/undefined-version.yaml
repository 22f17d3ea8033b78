title: A version script that names a symbol which nothing defines may or may not be refused
rule: version.script
sources:
  lib.c: "int work(void) { return 42; }"
  api.map: "V1 { global: work; retired; };"
link:
  libwork.so: -shared --version-script api.map lib.o
when:
  - dialect: {undefined-version: accepted}
    expect: {libwork.so: {exports: {work: "@@V1"}}}
  - dialect: {undefined-version: refused}
    expect: {libwork.so: {error: {kind: version, symbol: retired}}}
