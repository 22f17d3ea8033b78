#!/bin/sh
# A PIE embeds a file with `-b binary`, exports its absolute size symbol, and reads that from the
# GOT.
# Expected: it reads 4. lld does so.
# Actual: the GOT slot has an R_X86_64_RELATIVE, so the load base is added.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
extern char _binary_data_size[];
volatile long zero;
int main(void) { long n = zero + (long)_binary_data_size; printf("%#lx\n", n); return n != 4; }
EOF

echo one >data && ./ld -m elf_x86_64 -r -z noexecstack -b binary data -o data.o || exit 125
clang-22 -O2 -fPIC -c main.c && gcc -B. -pie -rdynamic main.o data.o -o app || exit 125
./app || exit 1
