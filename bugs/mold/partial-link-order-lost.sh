#!/bin/sh
# Expected: after -r, a section with SHF_LINK_ORDER still names the code that it describes in
# sh_link.
# Actual: sh_link is 0, so a later link can neither order the section nor collect it with that code.
# GNU ld is right.
# Usage: sh partial-link-order-lost.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >part.c <<'EOF'
int level(void) { return 1; }
EOF

clang-22 -fpatchable-function-entry=2 -c part.c || exit 125
./ld -r part.o -o partial.o || exit 125
readelf -SW partial.o 2>/dev/null | grep ' __patchable_function_entries' >header || exit 125
cat header
[ "$(awk '{ print $(NF - 2) }' header)" != 0 ]
