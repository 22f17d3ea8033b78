#!/bin/sh
# A program wraps its own function, which a library calls too.
# Expected: the function is exported, since the library still asks for it by name. lld does so.
# Actual: only the wrapper is exported, and the loader cannot find the function.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int hook(void); int call(void) { return hook(); }' >lib.c
cat >main.c <<'EOF'
int call(void);
int hook(void) { return 0; }
int __wrap_hook(void) { return 0; }
int main(void) { return call(); }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
gcc -B. main.c ./lib.so -Wl,--wrap=hook -o app || exit 125
./app || exit 1
