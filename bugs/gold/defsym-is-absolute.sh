#!/bin/sh
# A PIE has a pointer to a name that --defsym sets to a variable.
# Expected: it equals the variable's address. GNU ld makes it so.
# Actual: it is not relocated.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
int level; extern int alias; int *pointer = &alias; int main(void) { return pointer != &level; }
EOF

gcc -B. -fPIE -pie main.c -Wl,--defsym=alias=level -o app || exit 125
./app || exit 1
