title: A script that computes with a Thumb function's address may or may not see its bit 0
rule: script.data
arch: arm
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: "extern const int word; int main(void) { return 1 + (word & 1); }"
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text .text.*) . = ALIGN(4); word = .; LONG(main) }
    }
link:
  app: -T app.ld main.o
when:
  - {dialect: {thumb-in-script: clear}, run: {exit: 1}}
  - {dialect: {thumb-in-script: set}, run: {exit: 2}}
