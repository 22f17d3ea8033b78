#!/bin/sh
# A library and a later object each embed a file of one name with `-b binary`, so both define the
# absolute symbol _binary_data_size.
# Expected: the object's definition replaces the library's, as any other does. lld does so.
# Actual: "multiple definition of `_binary_data_size'".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int main(void) { return 0; }' >main.c

gcc -c main.c || exit 125
echo one >data && ./ld -m elf_x86_64 -r -z noexecstack -b binary data -o one.o || exit 125
echo three >data && ./ld -m elf_x86_64 -r -z noexecstack -b binary data -o three.o || exit 125
gcc -B. -shared one.o -o lib.so || exit 125
gcc -B. main.o -Wl,--no-as-needed ./lib.so three.o -o app 2>errors && exit 0
grep -E "multiple definition" errors && exit 1
exit 125
