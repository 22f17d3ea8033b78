#!/bin/sh
# Expected: under -z relro -z now, the GOT entries of the PLT are read-only when main starts.
# Actual: with -z nocombreloc as well, they stay writable.
# lld is right.
# Usage: sh nocombreloc-loses-relro.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int main(void) { return puts("hello") < 0; }
EOF

gcc -B. -Wl,-z,relro,-z,now,-z,nocombreloc main.c -o app || exit 125
slot=$(readelf -rW app | awk '/JUMP_SLOT.* puts/ { print "0x" $1 }')
end=$(readelf -lW app | awk '$1 == "GNU_RELRO" { print $3 " + " $6 }')
[ -n "$slot" ] && [ -n "$end" ] || exit 125
printf 'the slot of puts is at %#x, and RELRO ends at %#x\n' $(($slot)) $(($end))
[ $(($slot)) -lt $(($end)) ]
