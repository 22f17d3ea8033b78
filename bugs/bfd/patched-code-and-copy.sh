#!/bin/sh
# A PIE with text relocations uses a library's variable from -fPIE code and from large-model code.
# Expected: the link succeeds. lld links it.
# Actual: the relocation against level is refused, with "error 6" or "not supported".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int level = 1;' >lib.c
cat >main.c <<'EOF'
extern int level; int *address(void); int main(void) { return address() != &level; }
EOF
echo 'extern int level; int *address(void) { return &level; }' >large.c

gcc -B. -fPIC -shared lib.c -o lib.so && gcc -fPIE -c main.c || exit 125
gcc -fno-pic -mcmodel=large -c large.c && ./ld -r main.o large.o -o both.o || exit 125
gcc -B. -pie -Wl,-z,notext both.o ./lib.so -o app 2>errors && exit 0
grep -E "level': (error 6|not supported)" errors && exit 1
exit 125
