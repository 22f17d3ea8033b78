#!/bin/sh
# Expected: the function that -init names survives --gc-sections, and the program prints 42.
# Actual: it is removed, and DT_INIT leads to no function. LTO removes it too.
# lld is right.
# Usage: sh init-function-dropped.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
static int level;
void prepare(void) { level = 42; }
int main(void) { printf("%d\n", level); }
EOF

gcc -B. -ffunction-sections -Wl,--gc-sections,-init=prepare main.c -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
