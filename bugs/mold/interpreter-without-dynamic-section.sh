#!/bin/sh
# Expected: a fixed program that needs no library has either a dynamic section or no interpreter.
# Actual: it names the loader and has no dynamic section, and the loader crashes.
# GNU ld is right.
# Usage: sh interpreter-without-dynamic-section.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
void _exit(int);
void _start(void) { _exit(0); }
EOF

gcc -B. -no-pie -nostdlib main.c -l:libc.a -o app || exit 125
./app || exit 1
