#!/bin/sh
# A library defines f@V1 and f@@V2, and is linked after another library that has f@@V1.
# Expected: the link succeeds, since an object's definition replaces a library's. lld links it.
# Actual: "multiple definition of `f'".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int f(void) { return 1; }' >old.c
echo 'V1 { global: f; };' >old.map
cat >new.c <<'EOF'
__attribute__((symver("f@V1"))) int f_old(void) { return 1; }
__attribute__((symver("f@@V2"))) int f_new(void) { return 2; }
EOF
echo 'V1 { }; V2 { } V1;' >new.map

gcc -B. -fPIC -shared old.c -Wl,--version-script=old.map -o old.so && gcc -fPIC -c new.c || exit 125
gcc -B. -shared -Wl,--no-as-needed ./old.so new.o -Wl,--version-script=new.map \
  -o new.so 2>errors && exit 0
grep -E "multiple definition" errors && exit 1
exit 125
