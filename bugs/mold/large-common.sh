#!/bin/sh
# Expected: a COMMON array of the medium code model is allocated, and the program prints 42.
# Actual: SHN_X86_64_LCOMMON is taken for a section's index, so the linker reads past its table and
# refuses the link.
# GNU ld is right.
# Usage: sh large-common.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int table[100000];
int main(void) { table[5] = 42; printf("%d\n", table[5]); }
EOF

gcc -mcmodel=medium -fcommon -c main.c || exit 125
if ! gcc -B. main.o -o app 2>log; then
  cat log
  grep -Eq 'signal|table' log && exit 1
  exit 125
fi
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
