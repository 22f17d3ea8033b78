#!/bin/sh
# -z noexecstack follows -z execstack.
# Expected: the last one wins, and the stack is not executable. GNU ld does so.
# Actual: the stack is executable.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int main(void) { return 0; }' >main.c

gcc -B. main.c -Wl,-z,execstack,-z,noexecstack -o app && readelf -lW app >segments || exit 125
! grep 'GNU_STACK.*RWE' segments
