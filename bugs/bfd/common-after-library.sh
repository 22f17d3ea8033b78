#!/bin/sh
# A COMMON variable replaces one in a library that came earlier, and a version script makes it
# local.
# Expected: it is not exported, as when the library comes later. lld does so.
# Actual: it still counts as the library's, so the version script is not applied and it is exported.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int counter;' >base.c
echo 'int counter; int next(void) { return ++counter; }' >lib.c
echo '{ global: next; local: *; };' >lib.map

gcc -B. -fPIC -shared base.c -o base.so || exit 125
gcc -B. -fPIC -fcommon -shared -Wl,--no-as-needed ./base.so lib.c -Wl,--version-script=lib.map \
  -o lib.so || exit 125
readelf -W --dyn-syms lib.so >symbols || exit 125
! grep -w counter symbols
