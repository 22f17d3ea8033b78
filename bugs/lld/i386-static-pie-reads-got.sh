#!/bin/sh
# Expected: a static PIE for i386 starts.
# Actual: glibc's start-up code loads main's address from the GOT before it has relocated the
# program, and counts on the linker to relax that load. lld does not.
# GNU ld is right.
# Usage: sh i386-static-pie-reads-got.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
int main(void) { return 0; }
EOF

i686-linux-gnu-gcc -B. -static-pie -fPIE main.c -o app || exit 125
qemu-i386 ./app || exit 1
