#!/bin/sh
# An unused function is compiled with -fstack-size-section, and the link has --gc-sections.
# Expected: the link succeeds. GNU ld links it.
# Actual: the function's .stack_sizes is kept, and its relocation is refused.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int unused(void) { return 1; } int main(void) { return 0; }' >main.c

clang -ffunction-sections -fstack-size-section -c main.c || exit 125
clang --ld-path=./ld main.o -Wl,--gc-sections -o app 2>errors && exit 0
grep "discarded section" errors && exit 1
exit 125
