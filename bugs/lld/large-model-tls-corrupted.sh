#!/bin/sh
# Expected: a program compiled with -mcmodel=large -fPIC reads its thread-local variable, and prints
# 42.
# Actual: the general-dynamic sequence is rewritten as if it were the small model's, which breaks
# the code.
# GNU ld is right.
# Usage: sh large-model-tls-corrupted.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
__thread int level = 42;
int main(void) { printf("%d\n", level); }
EOF

gcc -B. -mcmodel=large -fPIC main.c -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
