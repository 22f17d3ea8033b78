#!/bin/sh
# A variable has the attribute `retain`, and passes through -r before a link with --gc-sections.
# Expected: it is kept. GNU ld keeps it.
# Actual: -r clears SHF_GNU_RETAIN, and the variable is dropped.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo '__attribute__((retain)) int kept = 1; int main(void) { return 0; }' >main.c

gcc -c main.c && ./ld -r main.o -o partial.o || exit 125
gcc -B. partial.o -Wl,--gc-sections -o app && nm app >symbols || exit 125
grep -w kept symbols || exit 1
