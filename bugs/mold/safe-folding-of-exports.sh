#!/bin/sh
# Expected: --icf=safe keeps two exported functions apart, as other modules may compare their
# addresses.
# Actual: they are folded, and the pointers compare equal.
# lld is right.
# Usage: sh safe-folding-of-exports.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int first(int x) { return x * 7 + 3; }
int second(int x) { return x * 7 + 3; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int first(int), second(int);
int (*volatile a)(int) = first, (*volatile b)(int) = second;
int main(void) { puts(a == b ? "equal" : "unequal"); }
EOF

clang-22 -fPIC -ffunction-sections -c lib.c || exit 125
gcc -B. -shared -Wl,--icf=safe lib.o -o lib.so || exit 125
gcc -B. main.c ./lib.so -o app || exit 125
actual=$(./app)
echo "expected 'unequal', got '$actual'"
[ "$actual" = unequal ]
