#!/bin/sh
# Expected: code for AArch64's tiny code model links.
# Actual: R_AARCH64_GOT_LD_PREL19 is refused as unknown.
# lld is right.
# Usage: sh aarch64-tiny-got-load.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
extern int variable;
int get(void) { return variable; }
EOF

aarch64-linux-gnu-gcc -mcmodel=tiny -fPIC -c lib.c || exit 125
./ld -shared lib.o -o lib.so || exit 1
