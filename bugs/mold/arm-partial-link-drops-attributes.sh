#!/bin/sh
# On Arm, an object for the hard-float ABI goes through -r.
# Expected: the output has .ARM.attributes, which tells a later link its architecture and how it
# passes arguments. lld links it so.
# Actual: the section is dropped.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'double half(double x) { return x / 2; }' >half.c

arm-linux-gnueabihf-gcc -c half.c || exit 125
./ld -r half.o -o part.o || exit 125
readelf -A part.o | grep -q Tag_ABI_VFP_args || exit 1
