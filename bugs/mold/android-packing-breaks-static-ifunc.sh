#!/bin/sh
# Expected: a static program runs under --pack-dyn-relocs=android, and prints 42.
# Actual: its IRELATIVE records are packed too, so glibc cannot apply them and it crashes.
# lld 22 is right.
# Usage: sh android-packing-breaks-static-ifunc.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int main(void) { puts("42"); }
EOF

gcc -B. -static -Wl,--pack-dyn-relocs=android main.c -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
