#!/bin/sh
# Expected: -r links an object that defines an IFUNC, as target_clones does.
# Actual: the linker looks for its PLT entry, and dies of SIGSEGV.
# GNU ld is right.
# Usage: sh partial-ifunc-crash.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >part.c <<'EOF'
__attribute__((target_clones("avx2", "default"))) int pick(void) { return 1; }
EOF

gcc -c part.c || exit 125
./ld -r part.o -o partial.o
status=$?
echo "the linker ended with status $status"
[ $status -gt 128 ] && exit 1
[ $status = 0 ] || exit 125
