#!/bin/sh
# Expected: in compressed code, a function with aligned(4), such as a trap handler, is so aligned.
# Actual: an R_RISCV_ALIGN with 2 bytes of padding is taken to ask for an alignment of 2.
# GNU ld is right.
# Usage: sh riscv-align-four.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
__attribute__((aligned(4))) void _start(void) { __builtin_trap(); }
__attribute__((aligned(4))) int first(int x) { return x + 1; }
__attribute__((aligned(4))) int second(int x) { return x + 2; }
EOF

riscv64-linux-gnu-gcc -O1 -march=rv64gc -c main.c || exit 125
./ld main.o -o app || exit 125
readelf -sW app | grep FUNC
actual=$(readelf -sW app | grep -c '[26ae]  *[0-9]* FUNC')
echo "expected '0', got '$actual'"
[ "$actual" = 0 ]
