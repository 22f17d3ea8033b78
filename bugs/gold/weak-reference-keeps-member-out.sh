#!/bin/sh
# A library needs a function that an archive defines, and the program refers to it weakly.
# Expected: the member is extracted. GNU ld does so.
# Actual: it is left out, and the library's call fails.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int hook(void); int call(void) { return hook(); }' >lib.c
echo 'int hook(void) { return 0; }' >hook.c
cat >main.c <<'EOF'
__attribute__((weak)) int hook(void); int call(void); int main(void) { return !hook || call(); }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so && gcc -c hook.c && ar rcs libhook.a hook.o || exit 125
gcc -B. main.c ./lib.so libhook.a -o app || exit 125
./app || exit 1
