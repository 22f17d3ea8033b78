#!/bin/sh
# Expected: --icf=safe overrides an earlier --icf=all, so two functions keep different addresses.
# Actual: --icf=all stays in force, and the pointers compare equal.
# lld is right.
# Usage: sh folding-option-not-undone.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int first(int x) { return x * 7 + 3; }
int second(int x) { return x * 7 + 3; }
int (*volatile a)(int) = first, (*volatile b)(int) = second;
int main(void) { puts(a == b ? "equal" : "unequal"); }
EOF

clang-22 -ffunction-sections -c main.c || exit 125
gcc -B. -Wl,--icf=all,--icf=safe main.o -o app || exit 125
actual=$(./app)
echo "expected 'unequal', got '$actual'"
[ "$actual" = unequal ]
