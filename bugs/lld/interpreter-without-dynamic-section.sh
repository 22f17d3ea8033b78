#!/bin/sh
# Expected: musl-gcc -static, which passes -dynamic-linker too, gives a program that prints 42.
# Actual: the program names the loader and has no dynamic section, and the loader crashes.
# GNU ld is right.
# Usage: sh interpreter-without-dynamic-section.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int main(void) { puts("42"); }
EOF

musl-gcc -B. -static main.c -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
