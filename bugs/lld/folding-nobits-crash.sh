#!/bin/sh
# Expected: --icf=all links an object that has an SHT_NOBITS section among its RELRO data.
# Actual: the linker dies of SIGSEGV.
# mold is right.
# Usage: sh folding-nobits-crash.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#pragma clang section bss = ".data.rel.ro.zeros"
char zeros[64];
void _start(void) { for (;;); }
EOF

clang-22 -c main.c || exit 125
./ld --icf=all main.o -o app
status=$?
echo "the linker ended with status $status"
[ $status -gt 128 ] && exit 1
[ $status = 0 ] || exit 125
