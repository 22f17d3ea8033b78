#!/bin/sh
# Expected: a PIE's own IFUNC has one address, in code and in data.
# Actual: code takes the PLT entry and data the resolver's result, so the pointers compare unequal.
# lld is right.
# Usage: sh pie-ifunc-two-addresses.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
static int plain(void) { return 0; }
static int (*choose(void))(void) { return plain; }
static int work(void) __attribute__((ifunc("choose")));
int (*pointer)(void) = work;
int main(void) { puts(pointer == work ? "equal" : "unequal"); }
EOF

gcc -B. -fPIE -pie main.c -o app || exit 125
actual=$(./app)
echo "expected 'equal', got '$actual'"
[ "$actual" = equal ]
