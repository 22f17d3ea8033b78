#!/bin/sh
# Expected: with -fno-pic -fno-plt on i386, a call reads the GOT entry at its absolute address.
# Actual: the instruction has no base register, but gets the entry's offset in the GOT, and the
# program crashes.
# GNU ld is right.
# Usage: sh i386-got-without-base.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int main(void) { return puts("hello") < 0; }
EOF

i686-linux-gnu-gcc -B. -fno-pic -fno-plt -no-pie main.c -o app || exit 125
qemu-i386 -L /usr/i686-linux-gnu -E LD_LIBRARY_PATH=/usr/i686-linux-gnu/lib ./app || exit 1
