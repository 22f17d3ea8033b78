#!/bin/sh
# A program has a zeroed thread-local variable that is aligned above the page size.
# Expected: the program starts. lld links it so.
# Actual: PT_GNU_RELRO covers a gap between two segments, and the loader fails to protect it.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
__thread int first = 1;
__thread int aligned __attribute__((aligned(65536)));
int main(void) { return first + aligned != 1; }
EOF

gcc -B. main.c -Wl,-z,relro -o app || exit 125
./app || exit 1
