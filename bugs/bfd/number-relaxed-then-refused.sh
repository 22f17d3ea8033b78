#!/bin/sh
# A PIE embeds a file with `-b binary`, and loads its absolute size symbol with a plain
# R_X86_64_GOTPCREL.
# Expected: the link succeeds. lld links it.
# Actual: the linker relaxes the load to R_X86_64_PC32, and then refuses that as "disallowed".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
extern char _binary_data_size[];
int main(void) { char *volatile p = _binary_data_size; return p != (char *)4; }
EOF

echo one >data && ./ld -m elf_x86_64 -r -z noexecstack -b binary data -o data.o || exit 125
gcc -fPIC -Wa,-mrelax-relocations=no -c main.c || exit 125
gcc -B. -pie main.o data.o -o app 2>errors && exit 0
grep "is disallowed" errors && exit 1
exit 125
