#!/bin/sh
# Expected: a .plt.got entry only jumps, so an SFrame record for it puts the frame at sp+8.
# Actual: the record says sp+16, so a profiler that stops there reads the wrong return address.
# lld is right, as it writes no record for the PLT. It needs gcc-15, with binutils 2.46.
# Usage: sh sframe-of-plt-got.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int main(void) { int (*volatile taken)(const char *) = puts; return puts("hello") + !taken; }
EOF

gcc-15 -fPIE -Wa,--gsframe -c main.c && gcc -B. -pie main.o -o app || exit 125
start=$(readelf -SW app | sed -n 's/.* \.plt\.got  *PROGBITS  *0*\([0-9a-f]*\) .*/\1/p')
[ -n "$start" ] || exit 0
"$(gcc-15 -print-prog-name=readelf)" --sframe app >table || exit 125
! grep -A2 "pc = 0x$start," table | grep 'sp+16'
