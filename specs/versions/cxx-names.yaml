title: An extern "C++" block matches demangled names
rule: version.script
matrix:
  - local: {SCRIPT: '{ local: extern "C++" { inner::*; }; };'}
    global: {SCRIPT: '{ global: extern "C++" { outer::*; }; local: *; };'}
    exact: {SCRIPT: '{ global: extern "C++" { "outer::step(int)"; }; local: *; };'}
sources:
  lib.cc: |
    namespace inner { int step(int) { return 1; } }
    namespace outer { int step(int) { return 2; } }
  api.map: SCRIPT
link:
  libapi.so: -shared --version-script=api.map lib.o
expect:
  libapi.so:
    exports: {_ZN5inner4stepEi: false, _ZN5outer4stepEi: true}
