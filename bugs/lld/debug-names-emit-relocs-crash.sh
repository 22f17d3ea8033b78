#!/bin/sh
# Expected: --debug-names can be used with --gc-sections and --emit-relocs.
# Actual: the linker dies of SIGSEGV.
# GNU ld, which has no --debug-names, links the object without it.
# Usage: sh debug-names-emit-relocs-crash.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
void _start(void) { for (;;); }
EOF

clang-22 -g -gpubnames -c main.c || exit 125
./ld --help | grep -q -e --debug-names && option=--debug-names
./ld $option --gc-sections --emit-relocs main.o -o app
status=$?
echo "the linker ended with status $status"
[ $status -gt 128 ] && exit 1
[ $status = 0 ] || exit 125
