#!/bin/sh
# A library's dynamic list names a function that gets its version from .symver.
# Expected: the program's definition preempts it. lld does so.
# Actual: the library calls its own.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo '__attribute__((symver("hook@@V1"))) int hook_v1(void) { return 1; }' >hook.c
echo 'int hook(void); int call(void) { return hook(); }' >call.c
echo 'V1 { global: call; hook; };' >lib.map
echo '{ hook; };' >lib.list
echo 'int call(void); int hook(void) { return 0; } int main(void) { return call(); }' >main.c

gcc -B. -fPIC -shared hook.c call.c -Wl,--version-script=lib.map,--dynamic-list=lib.list \
  -o lib.so || exit 125
gcc -B. -rdynamic main.c ./lib.so -o app || exit 125
./app || exit 1
