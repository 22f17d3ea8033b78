#!/bin/sh
# Expected: -r -x keeps the local symbols that relocations refer to, and the program prints 42.
# Actual: those relocations get symbol 0, and the program crashes.
# GNU ld is right.
# Usage: sh partial-discards-used-locals.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int main(void) { puts("42"); }
EOF

gcc -O2 -c main.c || exit 125
./ld -r -x main.o -o partial.o || exit 125
readelf -rW partial.o
if ! gcc -B. -no-pie partial.o -o app 2>log; then
  cat log
  grep -Eq '.' log && exit 1
  exit 125
fi
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
