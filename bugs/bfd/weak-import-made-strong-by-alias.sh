#!/bin/sh
# A program refers weakly to a library's variable, and strongly to a weak alias of it.
# Expected: the first import stays weak, so the program runs with a library that lacks it. lld does
# so.
# Actual: the import is strong, and the loader refuses the program.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int new_name = 1; extern int old_name __attribute__((weak, alias("new_name")));' >new.c
echo 'int old_name = 1;' >old.c
cat >main.c <<'EOF'
extern int old_name, new_name __attribute__((weak));
int main(void) { return (&new_name ? new_name : old_name) != 1; }
EOF

gcc -B. -fPIC -shared new.c -o lib.so && gcc -B. -fPIC main.c ./lib.so -o app || exit 125
gcc -B. -fPIC -shared old.c -o lib.so || exit 125
./app || exit 1
