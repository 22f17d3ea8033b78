#!/bin/sh
# Under LTO, a library's initialiser is named only by -init, and is not exported.
# Expected: DT_INIT calls it, as it does without LTO. lld does so.
# Actual: the compiler is told that nothing uses it, and it never runs.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int ready; void prepare(void) { ready = 1; }' >lib.c
echo '{ global: ready; local: *; };' >lib.map
echo 'extern int ready; int main(void) { return !ready; }' >main.c

clang -O2 -flto -fPIC --ld-path=./ld -shared lib.c -Wl,-init,prepare,--version-script=lib.map \
  -o lib.so || exit 125
clang --ld-path=./ld main.c ./lib.so -o app || exit 125
./app || exit 1
