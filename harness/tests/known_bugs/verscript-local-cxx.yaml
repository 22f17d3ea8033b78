# An extern "C++" block under local: hides what it matches.
rules: [version.script]
has_bug: [mold-1.10]
is_right: [bfd-2.31, bfd-2.40, bfd-2.46, gold-2.31, gold-2.40, lld-12, lld-13, lld-14, lld-15, lld-19, lld-22, mold-2.40]
prepare:
  - g++ -fPIC -c lib.cc
link: gcc -shared -nostdlib lib.o -Wl,--version-script=v.map
sources:
  lib.cc: |2
    namespace inner { int step() { return 1; } }
    namespace outer { int step() { return 2; } }
  v.map: |2
    { local: extern "C++" { inner::*; }; };
