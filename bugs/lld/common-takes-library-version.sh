#!/bin/sh
# Expected: a COMMON variable that the version script does not name is exported without a version.
# Actual: it gets the version whose index an earlier library's symbol of that name has.
# GNU ld is right.
# Usage: sh common-takes-library-version.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

echo 'int level = 1;' >old.c
echo 'int level;' >new.c
echo 'OLD { level; };' >old.map
echo 'UNRELATED { };' >new.map

gcc -B. -fPIC -shared old.c -Wl,--version-script=old.map -o old.so || exit 125
gcc -fPIC -fcommon -c new.c || exit 125
gcc -B. -shared ./old.so new.o -Wl,--version-script=new.map -o new.so || exit 125
actual=$(readelf -W --dyn-syms new.so | grep -o 'level[^ ]*') || exit 125
echo "expected no version UNRELATED, got '$actual'"
[ "$actual" != level@@UNRELATED ]
