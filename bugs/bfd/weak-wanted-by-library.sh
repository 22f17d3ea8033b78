#!/bin/sh
# A library refers weakly to a name, and is linked with -z defs to one that refers to it strongly.
# Expected: the link succeeds, since -z defs is about the objects' references. lld links it.
# Actual: the weak reference is reported as undefined.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'void hook(void); void base(void) { hook(); }' >base.c
cat >lib.c <<'EOF'
__attribute__((weak)) void hook(void);
void base(void);
void run(void) { if (hook) hook(); base(); }
EOF

gcc -B. -fPIC -shared base.c -o base.so && gcc -fPIC -c lib.c || exit 125
gcc -B. -shared -Wl,-z,defs lib.o ./base.so -o lib.so 2>errors && exit 0
grep -E "undefined.*hook" errors && exit 1
exit 125
