#!/bin/sh
# On Arm, a program with unwind tables is linked with --emit-relocs.
# Expected: each relocation of .ARM.exidx has the address of the word that it describes. lld does
# so.
# Actual: those of the entries that the linker adds have small offsets, which lie outside the
# section.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int main(void) { return 0; }' >main.c

arm-linux-gnueabihf-gcc -B. -funwind-tables -no-pie main.c -Wl,--emit-relocs -o app || exit 125
readelf -rW app >relocations || exit 125
! grep -E '^(0000|ffff)[0-9a-f]{4} .*R_ARM_PREL31' relocations
