#!/bin/sh
# With -z pack-relative-relocs, a PIE has a pointer to __ehdr_start, which it declares weak.
# Expected: the pointer leads to the ELF header. lld does so.
# Actual: it gets no relocation, and stays null.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
extern const char __ehdr_start[] __attribute__((weak));
const char *header = __ehdr_start;
int main(void) { printf("%p\n", header); return !header || header[1] != 'E'; }
EOF

gcc -B. -fPIE -pie main.c -Wl,-z,pack-relative-relocs -o app || exit 125
./app || exit 1
