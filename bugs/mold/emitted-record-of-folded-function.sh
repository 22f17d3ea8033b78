#!/bin/sh
# Expected: under --emit-relocs, the record of a call names the function that is called.
# Actual: if --icf has folded that function, the record has no symbol.
# lld is right.
# Usage: sh emitted-record-of-folded-function.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
int same(int x) { return x + 1; }
int twin(int x) { return x + 1; }
int main(void) { return same(1) - twin(1); }
EOF

gcc -B. -ffunction-sections -Wl,--icf=all,--emit-relocs main.c -o app || exit 125
actual=$(readelf -rW app | grep -c -E 'PLT32.* (same|twin) ')
echo "expected 2 records, got $actual"
[ "$actual" = 2 ]
