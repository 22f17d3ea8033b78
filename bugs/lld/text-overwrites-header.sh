#!/bin/sh
# Expected: --no-rosegment -Ttext=0x200000 gives an ELF file.
# Actual: the code is written over the ELF header.
# GNU ld is right.
# Usage: sh text-overwrites-header.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
void _start(void) { for (;;); }
EOF

gcc -fno-pic -fno-asynchronous-unwind-tables -c main.c || exit 125
./ld --no-rosegment -Ttext=0x200000 main.o -o app || exit 125
readelf -h app || exit 1
