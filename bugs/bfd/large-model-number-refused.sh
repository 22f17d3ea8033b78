#!/bin/sh
# A PIE of the large code model embeds a file with `-b binary`, and loads its absolute size symbol
# from the GOT.
# Expected: the link succeeds, as it does for the small model's GOT loads. lld links it.
# Actual: "R_X86_64_GOT64 against absolute symbol ... is disallowed".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
extern char _binary_data_size[];
int main(void) { char *volatile p = _binary_data_size; return p != (char *)4; }
EOF

echo one >data && ./ld -m elf_x86_64 -r -z noexecstack -b binary data -o data.o || exit 125
gcc -fPIC -mcmodel=large -c main.c || exit 125
gcc -B. -pie main.o data.o -o app 2>errors && exit 0
grep "GOT64.*is disallowed" errors && exit 1
exit 125
