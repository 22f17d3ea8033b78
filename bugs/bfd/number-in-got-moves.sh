#!/bin/sh
# On AArch64, a PIE embeds a file with `-b binary`, and loads its absolute size symbol from the GOT.
# Expected: it reads 4. lld does so.
# Actual: the GOT slot has an R_AARCH64_RELATIVE, so the load base is added.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
extern char _binary_data_size[];
int main(void) { char *volatile p = _binary_data_size; printf("%p\n", p); return p != (char *)4; }
EOF

command -v qemu-aarch64 >/dev/null || exit 125
echo one >data && ./ld -m aarch64linux -r -z noexecstack -b binary data -o data.o || exit 125
aarch64-linux-gnu-gcc -B. -fPIE -pie main.c data.o -o app || exit 125
qemu-aarch64 -L /usr/aarch64-linux-gnu ./app || exit 1
