#!/bin/sh
# Expected: an object that defines both level and another level@@V2 is refused, as they are one
# name.
# Actual: one of the two is dropped in silence.
# GNU ld is right.
# Usage: sh plain-name-beside-default-version.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int level(void) { return 1; }
__attribute__((symver("level@@V2"))) int new_level(void) { return 2; }
EOF
cat >lib.map <<'EOF'
V2 { };
EOF

gcc -fPIC -c lib.c || exit 125
if ! gcc -B. -shared -Wl,--version-script=lib.map lib.o -o lib.so 2>log; then
  cat log
  grep -Eq 'multiple definition|duplicate symbol' log && exit 0
  exit 125
fi
readelf --dyn-syms -W lib.so | grep level
exit 1
