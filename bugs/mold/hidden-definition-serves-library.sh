#!/bin/sh
# Expected: the link is refused, as a library needs a function that the program defines only as
# hidden.
# Actual: it is accepted under --no-allow-shlib-undefined, and the program cannot find the function.
# GNU ld is right.
# Usage: sh hidden-definition-serves-library.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int callback(void);
int enter(void) { return callback(); }
EOF
cat >main.c <<'EOF'
int enter(void);
__attribute__((visibility("hidden"))) int callback(void) { return 0; }
int main(void) { return enter(); }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
if ! gcc -B. main.c ./lib.so -Wl,--no-allow-shlib-undefined -o app 2>log; then
  cat log
  grep -Eq 'callback' log && exit 0
  exit 125
fi
./app || exit 1
