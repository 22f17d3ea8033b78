#!/bin/sh
# A library with no other dynamic relocation reads a local absolute symbol, the size of a file that
# it embeds with `-b binary`, from the GOT.
# Expected: the link succeeds. lld links it.
# Actual: 2.46 says "Unable to generate dynamic relocs", and 2.40 crashes.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
extern char _binary_data_size[]; long size(void) { return (long)_binary_data_size; }
EOF
echo '{ global: size; local: *; };' >lib.map

echo one >data && ./ld -m elf_x86_64 -r -z noexecstack -b binary data -o data.o || exit 125
gcc -O2 -fPIC -mcmodel=large -c lib.c || exit 125
gcc -B. -shared -nostdlib lib.o data.o -Wl,--version-script=lib.map -o lib.so 2>errors && exit 0
grep -E "Unable to generate|signal 11" errors && exit 1
exit 125
