#!/bin/sh
# Expected: a library that refers to level@V1, which nothing defines, is refused.
# Actual: the version is dropped in silence, so any definition of level will serve at run time.
# GNU ld is right.
# Usage: sh version-of-no-library.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int old_level(void);
__asm__(".symver old_level, level@V1");
int ask(void) { return old_level(); }
EOF

gcc -fPIC -c lib.c || exit 125
if ! gcc -B. -shared lib.o -o lib.so 2>log; then
  cat log
  grep -Eq 'level' log && exit 0
  exit 125
fi
readelf --dyn-syms -W lib.so | grep ' level'
readelf --dyn-syms -W lib.so | grep -q ' level@V1'
