#!/bin/sh
# Expected: under -z max-page-size=0x20000, each segment's address and offset agree modulo its
# p_align, as the gABI requires.
# Actual: the default image base stays 0x10000, so none does.
# mold is right.
# Usage: sh image-base-below-page-size.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
void _start(void) { for (;;); }
EOF

riscv64-linux-gnu-gcc -fno-pic -c main.c || exit 125
./ld -z max-page-size=0x20000 main.o -o app || exit 125
readelf -lW app | grep LOAD | tee segments
while read -r type offset address rest; do
  [ $(((address - offset) % 0x20000)) = 0 ] || exit 1
done <segments
