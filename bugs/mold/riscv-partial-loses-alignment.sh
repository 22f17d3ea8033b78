#!/bin/sh
# Expected: a function keeps its alignment through -r.
# Actual: on RISC-V, -r sets the addend of R_RISCV_ALIGN to 0, so the last link leaves the function
# misaligned.
# lld is right.
# Usage: sh riscv-partial-loses-alignment.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
int first(void) { return 1; }
__attribute__((aligned(64))) int _start(void) { return first(); }
EOF

riscv64-linux-gnu-gcc -c main.c && ./ld -r main.o -o partial.o || exit 125
./ld partial.o -o app || exit 1
address=$(readelf -sW app | awk '$8 == "_start" { print "0x" $2 }')
echo "_start is at $address, which should be a multiple of 64"
[ $((address % 64)) = 0 ]
