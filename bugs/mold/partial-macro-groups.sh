#!/bin/sh
# Expected: after -r on an object compiled with -g3, each section with SHF_GROUP is in a group.
# Actual: its .debug_macro sections keep the flag and lose their groups. The gABI forbids that, and
# GNU ld complains of each in the next link.
# GNU ld is right.
# Usage: sh partial-macro-groups.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
int main(void) { return 0; }
EOF

gcc -g3 -c main.c || exit 125
./ld -r main.o -o partial.o || exit 125
flagged=$(readelf -SW partial.o | grep -c ' \.debug_macro .* G ')
listed=$(readelf -gW partial.o | grep -c ' \.debug_macro$')
echo "$flagged sections have SHF_GROUP, and $listed are in a group"
[ "$flagged" = "$listed" ]
