#!/bin/sh
# A program refers to level@V1. The first library has a plain `level`, and the second level@@V1.
# Expected: the link succeeds. lld links it.
# Actual: an assertion fails, or the linker crashes.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo '__thread int level = 1;' >lib.c
echo 'V1 { global: level; };' >lib.map
cat >main.c <<'EOF'
extern __thread int level_v1;
__asm__(".symver level_v1, level@V1");
int main(void) { return level_v1 != 1; }
EOF

gcc -B. -fPIC -shared lib.c -o plain.so && gcc -c main.c || exit 125
gcc -B. -fPIC -shared lib.c -Wl,--version-script=lib.map -o versioned.so || exit 125
gcc -B. main.o -Wl,--no-as-needed ./plain.so ./versioned.so -o app 2>errors && exit 0
grep -E "assertion fail|signal 11" errors && exit 1
exit 125
