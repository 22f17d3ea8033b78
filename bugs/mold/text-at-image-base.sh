#!/bin/sh
# Expected: -Ttext=0x200000 gives a program whose code is at that address.
# Actual: the linker dies of SIGSEGV.
# GNU ld is right.
# Usage: sh text-at-image-base.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
void _start(void) { for (;;); }
EOF

gcc -fno-pic -c main.c || exit 125
./ld -Ttext=0x200000 main.o -o app
status=$?
echo "the linker ended with status $status"
[ $status -gt 128 ] && exit 1
[ $status = 0 ] || exit 125
