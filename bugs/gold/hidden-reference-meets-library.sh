#!/bin/sh
# A program has a hidden weak reference to a name that only a library defines.
# Expected: the link succeeds, and the reference is null. GNU ld does so.
# Actual: "hidden symbol 'level' is not defined locally".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int level = 1;' >lib.c
cat >main.c <<'EOF'
extern int level __attribute__((weak, visibility("hidden"))); int main(void) { return !!&level; }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so && gcc -c main.c || exit 125
gcc -B. main.o ./lib.so -o app 2>errors && exit 0
grep "not defined locally" errors && exit 1
exit 125
