#!/bin/sh
# A library has a pointer to a hidden weak name that nothing defines.
# Expected: the pointer is null. GNU ld makes it so.
# Actual: it gets a dynamic relocation, and holds the load base.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
extern int missing __attribute__((weak, visibility("hidden"))); int *pointer = &missing;
EOF
echo 'extern int *pointer; int main(void) { return pointer != 0; }' >main.c

gcc -B. -fPIC -shared lib.c -o lib.so && gcc -B. main.c ./lib.so -o app || exit 125
./app || exit 1
