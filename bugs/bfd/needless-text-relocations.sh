#!/bin/sh
# Expected: a program in which no dynamic relocation patches read-only memory has no DT_TEXTREL.
# Actual: it has one, if an undefined weak name is used through the GOT and by a constant pointer.
# So -z text refuses the link.
# lld is right.
# Usage: sh needless-text-relocations.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >table.c <<'EOF'
extern int missing __attribute__((weak));
int *const pointer = &missing;
EOF
cat >main.c <<'EOF'
extern int missing __attribute__((weak));
int main(void) { return &missing != 0; }
EOF

gcc -fno-pie -c table.c && gcc -fPIC -c main.c || exit 125
gcc -B. -no-pie main.o table.o -o app || exit 125
readelf -W -r -d app >dump || exit 125
grep -E 'missing|TEXTREL' dump
grep -q 'R_X86_64_64 .*missing' dump || ! grep -q TEXTREL dump
