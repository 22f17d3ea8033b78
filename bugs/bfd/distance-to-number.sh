#!/bin/sh
# On AArch64, a PIE embeds a file with `-b binary`, and declares its absolute size symbol hidden.
# Expected: the link is refused, as it is on x86-64, since no distance stays right. lld refuses it.
# Actual: it is accepted, and the program reads the size plus its load base.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
extern char _binary_data_size[] __attribute__((visibility("hidden")));
int main(void) { char *volatile p = _binary_data_size; printf("%p\n", p); return p != (char *)4; }
EOF

command -v qemu-aarch64 >/dev/null && aarch64-linux-gnu-gcc -fPIE -c main.c || exit 125
echo one >data && ./ld -m aarch64linux -r -z noexecstack -b binary data -o data.o || exit 125
aarch64-linux-gnu-gcc -B. -pie main.o data.o -o app || exit 0
qemu-aarch64 -L /usr/aarch64-linux-gnu ./app || exit 1
