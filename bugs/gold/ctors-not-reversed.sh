#!/bin/sh
# A PIE has two entries in .ctors, which the linker moves to .init_array.
# Expected: they run from the last to the first. GNU ld does so.
# Actual: the relocations are not turned round with the entries, so they run in the other order.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
static int order;
static void one(void) { order = order * 10 + 1; }
static void two(void) { order = order * 10 + 2; }
__attribute__((section(".ctors"), used, aligned(8))) static void (*list[])(void) = {one, two};
int main(void) { return order != 21; }
EOF

gcc -B. -fPIE -pie main.c -o app || exit 125
./app || exit 1
