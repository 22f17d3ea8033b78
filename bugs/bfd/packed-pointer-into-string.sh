#!/bin/sh
# With -z pack-relative-relocs, a packed structure points to a string that the linker merges.
# Expected: the program prints "second". lld does so.
# Actual: the unaligned pointer leads elsewhere.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
#include <string.h>
struct __attribute__((packed)) { char tag; const char *text; } item = {1, "a second" + 2};
const char *other(void) { return "a first and a second"; }
int main(void) { puts(item.text); return item.text[0] != 's' || strlen(item.text) != 6; }
EOF

gcc -B. -O2 -fPIE -pie main.c -Wl,-z,pack-relative-relocs -o app || exit 125
./app || exit 1
