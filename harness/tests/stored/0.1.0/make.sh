#!/bin/sh
# How the generated files here were made. See ../README.md before you run it.
linkspec fuzz --linker ./my-ld --seed 1 --scenarios 16 -j1 --out found
mv "$(ls -Sr found/*.yaml | head -n 1)" specs/fuzzed.yaml
rm -r found
linkspec probe --linker ld.bfd > dialect.yaml
linkspec run specs --linker ./my-ld --known known.yaml --update

# One entry is moved to a case that passes, so that a report has every verdict.
sed 's/options+whole/dialects/' known.yaml > outdated.yaml
for shard in 1 2; do
    linkspec run specs --linker ./my-ld --known outdated.yaml --dialect dialect.yaml --seed 7 \
        --shard $shard/2 --json reports/shard-$shard.json
done
rm outdated.yaml
linkspec run specs/macho.yaml specs/pe.yaml --json reports/macho-and-pe.json
linkspec run false-facts --json reports/false-facts.json

mkdir build
echo 'int main(void) { return 0; }' > build/main.c
linkspec audit --linker ./my-ld --json reports/audit.json -- sh -c '
    cd build
    gcc main.c -o plain
    gcc main.c -Wl,-znow -o bound
    gcc main.c -Wl,--default-symver -o unmodelled'
rm -r build

cd lab && linkspec grade lab.yaml submissions/* --out grades
